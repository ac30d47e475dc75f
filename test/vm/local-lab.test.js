// The `local` target as most users have it: cgroup v2, the kernel's default limits, Docker 28 and no root.
import { afterAll, beforeAll, expect, test } from "vitest";
import { expectExit } from "../support/local-lab.js";
import { startDockerUser } from "../support/vm/docker-user.js";
import { EMULATED } from "../support/vm/emulated.js";
import { startWorkstation } from "../support/vm/workstation.js";

const CONTENTS = "docker ps --all --quiet; docker network ls --quiet; docker volume ls --quiet; docker images --quiet";

let workstation, user, contents;
const sh = (script) => workstation.sh("student", script);
const labwright = async (...args) => expectExit(await user.labwright(args, EMULATED));

beforeAll(async () => {
  workstation = await startWorkstation();
  user = await startDockerUser(workstation, { name: "home", nodes: 1, services: false });
  contents = await sh(CONTENTS);
});
afterAll(async () => {
  await Promise.resolve(user?.stop()).finally(() => workstation?.stop());
});

test("the machine is an ordinary one, and neither user is root", async () => {
  const format = "{{.ServerVersion}} cgroup v{{.CgroupVersion}} {{.CgroupDriver}} {{.SecurityOptions}}";
  expect(await sh(`docker info --format '${format}'`)).toMatch(/^28\.\S+ cgroup v2 systemd .*apparmor/);
  expect(await sh("cat /proc/sys/fs/inotify/max_user_instances")).toBe("128");
  expect(await sh("cat /proc/modules")).not.toContain("br_netfilter");
  expect(await sh("id --name --groups")).toBe("student docker");
  expect(expectExit(await user.run(["id", "--name", "--user"])).stdout).toBe("nobody");
});

test("`up` brings up one node, and every gate passes", async () => {
  const { checks } = JSON.parse((await labwright("up", "--json")).stdout);
  const gates = checks.filter(({ id }) => !id.startsWith("preflight."));
  // One node has no pair of pods to test.
  expect(gates.filter(({ status }) => status !== "pass")).toMatchObject([{ id: "network.pods", status: "skipped" }]);
  const areas = new Set(gates.map(({ id }) => id.split(".")[0]));
  expect([...areas].sort()).toEqual(["api", "dns", "etcd", "ingress", "network", "nodes", "workload"]);
});

test("etcd and the tokens survive a snapshot of the memory, and a clock that then moves on by two days", async () => {
  const kubectl = async (...args) => (await labwright("exec", "1", "--", "kubectl", ...args)).stdout;
  await kubectl("create", "configmap", "saved");
  await workstation.vm.snapshot("save", "1");
  await kubectl("create", "configmap", "later");
  await user.disconnected(() => workstation.vm.snapshot("load", "1"));
  await workstation.sh("root", "date -s '2 days'");
  await labwright("check", "--timeout", "20m");
  expect(await kubectl("get", "configmaps", "-o", "name")).toBe("configmap/kube-root-ca.crt\nconfigmap/saved");
});

test("`destroy` leaves the engine as it was", async () => {
  await labwright("destroy", "--yes");
  expect(await sh(CONTENTS)).toBe(contents);
});
