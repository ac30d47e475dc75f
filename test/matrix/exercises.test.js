// Every exercise in a real lab. Each test leaves it healthy.
import { join } from "node:path";
import { afterEach, expect, test } from "vitest";
import { EXERCISES } from "../../dist/engine/doctor/exercises/index.js";
import { ALL, causesNow, expectFirst, expectHealthy, lab, labwright, on, useSharedLab } from "../support/ill-lab.js";
import { expectExit } from "../support/local-lab.js";

useSharedLab();

afterEach(async () => {
  await labwright(0, "fault", "undo");
  await expectHealthy();
});

const ON_EVERY_NODE = ["controllers-stopped", "ingress-unscheduled", "ingress-wrong-image"];

test.for(EXERCISES.map(({ id, cause }) => [id, cause]))("%s fails check, and is %s", async ([id, cause]) => {
  const { nodes } = await labwright(0, "fault", "inject", id);
  expect((await labwright(6, "check")).causes).toEqual([]);
  const causes = await expectFirst(cause, ON_EVERY_NODE.includes(id) ? ALL : nodes);
  expect(causes.map((found) => found.id).slice(1), JSON.stringify(causes, null, 1)).toEqual([]);
});

test("two faults at once give both, as hints first, and from a bundle too", async () => {
  await labwright(0, "fault", "inject", "kubelet-stopped", "--node", "1");
  await labwright(0, "fault", "inject", "overlay-blocked", "--node", "2");
  const { stdout } = expectExit(await lab.labwright(["doctor", "--hint"]), 6);
  expect(stdout.match(/^Hint: /gm)).toHaveLength(2);
  expect(stdout).not.toMatch(/ill-\d|8472|kubelet/);
  const both = [
    { id: "network.overlay-blocked", nodes: ["ill-2"] },
    { id: "kubelet.stopped", nodes: ["ill-1"] },
  ];
  expect((await labwright(6, "doctor")).causes).toMatchObject(both);
  await labwright(0, "bundle", "-o", "two.tar.gz");
  expect((await labwright(6, "doctor", "--from", join(lab.folder, "two.tar.gz"))).causes).toMatchObject(both);
});

test("`repair` undoes drift, a stopped service and a stale member, which it saves first", async () => {
  await labwright(0, "fault", "inject", "etcd-stale-member");
  await on("ill-1", "echo 0 >/proc/sys/net/bridge/bridge-nf-call-iptables");
  await on("ill-2", "docker stop -t 2 kube-scheduler");
  expect((await labwright(2, "repair")).error.code).toBe("not-confirmed");
  expect(await causesNow()).toMatchObject([
    { id: "kernel.bridge-filter-off", nodes: ["ill-1"] },
    { id: "scheduler.stopped", nodes: ["ill-2"] },
    { id: "etcd.stale-member", nodes: [] },
  ]);

  const { repairs } = await labwright(0, "repair", "--yes");
  expect(repairs.map(({ id }) => id)).toEqual(["baseline", "service", "etcd-member"]);
  const { nodes, deletes } = repairs[2];
  const status = `cp ${deletes.backup} /var/lib/etcd/copy.db; docker exec etcd etcdctl snapshot status -w json /var/lib/rancher/etcd/copy.db`;
  expect(JSON.parse(await on(nodes[0], status)).totalKey).toBeGreaterThan(100);
  await expectHealthy();
  expect(await labwright(0, "repair")).toMatchObject({ repairs: [] });
});
