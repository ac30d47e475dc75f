// The whole way, once: real `pulumi up`, the simulator, real cloud-init, the baseline, real rke and the gates.
import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { distroContract } from "../contract/distro.js";
import { localRkeSettings } from "../support/guests.js";
import { makeLab } from "../support/lab.js";
import { expectExit } from "../support/local-lab.js";
import { filesIn, keyDetector } from "../support/secret-search.js";
import { TEMPLATE_MACHINE_ID } from "../support/vcenter/image.js";
import { startVsphereLab } from "../support/vcenter/lab.js";
import { readGuestinfo } from "../support/vcenter/pretend-guests.js";
import { PASSWORD } from "../support/vcenter/simulator.js";

const NODES = ["course-1", "course-2", "course-3"];

let site, lab, inventory, outputs;
const printed = [];

async function pulumi(...args) {
  const result = await lab.pulumi([...args, "--non-interactive"]);
  printed.push(result.all);
  return expectExit(result);
}
const vms = async () => (await Promise.all(NODES.map(site.vcenter.vms))).flat();
const inGuest = async (vm, script) => expectExit(await site.guests.exec(vm, ["sh", "-ec", script])).stdout.trim();

beforeAll(async () => {
  site = await startVsphereLab();
  ({ inventory } = await site.vcenter.state());
  const target = { ...site.args.target, password: { config: "vspherePassword" }, endpoints: site.net.endpoints };
  lab = await makeLab({ ...site.args, target, ...localRkeSettings(site.net) });
  expectExit(await lab.labwright(["init", "--pulumi"]));
  lab.installPackage();
  await pulumi("stack", "init", "dev");
  expectExit(await lab.pulumi(["config", "set", "--secret", "labwright:vspherePassword"], { input: PASSWORD }));
});

afterAll(async () => {
  lab?.remove();
  await site?.stop();
});

test("`pulumi up` ends with every gate passed, and no login left open", async () => {
  await pulumi("up", "--yes");
  outputs = expectExit(await lab.pulumi(["stack", "output", "--json", "--show-secrets"])).json;
  expect(outputs.nodes.map(({ name }) => name)).toEqual(NODES);
  expect(outputs.gates.filter(({ status }) => status !== "pass")).toEqual([]);
  const areas = new Set(outputs.gates.map(({ id }) => id.split(".")[0]));
  expect([...areas].sort()).toEqual(["api", "dns", "etcd", "ingress", "network", "nodes", "workload"]);
  expect((await site.vcenter.state()).logins).toBe(0);
});

distroContract("rke", () => lab);

test("cloud-init gave each guest its name, its address and a machine ID of its own, without a complaint", async () => {
  const machineIds = new Set([TEMPLATE_MACHINE_ID]);
  for (const [index, vm] of (await vms()).entries()) {
    const status = JSON.parse(await inGuest(vm, "cloud-init status --format json || true"));
    expect(status).toMatchObject({ datasource: "vmware", extended_status: "done", errors: [], recoverable_errors: {} });
    expect(await inGuest(vm, "hostname")).toBe(vm.name);
    expect(await inGuest(vm, "ip -4 address show eth0")).toContain(`inet ${outputs.nodes[index].address}/24`);
    machineIds.add(await inGuest(vm, "cat /etc/machine-id"));
  }
  expect(machineIds.size).toBe(NODES.length + 1);
});

test("guestinfo holds no private key, as the guest or vCenter sees it", async () => {
  const found = await vms();
  expect(found).toHaveLength(NODES.length);
  for (const vm of found) {
    // Only cloud-init's own redaction reaches the guest's copy before the next power-on.
    expect(await inGuest(vm, "vmware-rpctool 'info-get guestinfo.userdata'")).toBe("---");
    expect(vm.options).not.toHaveProperty(["guestinfo.userdata"]);
    expect(JSON.stringify([vm.options, readGuestinfo(vm, "metadata")])).not.toContain("PRIVATE KEY");
  }
});

test("a checkpoint and a reset pass through vCenter's snapshots, and bring back a cluster whose etcd was wiped", async () => {
  const labwright = async (...args) => {
    const result = await lab.labwright(args, { env: lab.pulumiEnv });
    printed.push(result.all);
    return expectExit(result);
  };
  await labwright("kubectl", "--", "create", "configmap", "kept");
  await labwright("checkpoint", "save", "monday");
  expect((await vms()).map(({ snapshots }) => snapshots)).toEqual(NODES.map(() => [expect.any(String)]));
  await labwright("kubectl", "--", "create", "configmap", "later");
  await labwright("exec", "all", "--", "sh", "-ec", "docker rm --force etcd; rm -r /var/lib/etcd/member");

  const { checks } = (await labwright("reset", "--yes", "--json")).json;
  expect(checks).toMatchObject(outputs.gates.map(({ id }) => ({ id, status: "pass" })));
  const found = await labwright("kubectl", "--", "get", "configmap", "kept", "later", "--ignore-not-found", "-o=name");
  expect(found.stdout).toBe("configmap/kept");
  expect((await site.vcenter.state()).logins).toBe(0);
});

test("neither vCenter's password nor a key is in clear in the state or the output", () => {
  const holdsKey = keyDetector(outputs.kubeconfig);
  // A part that JSON and URLs spell as it is.
  const leaks = (text) => text.includes(PASSWORD.slice(-12)) || holdsKey(text);
  expect(leaks(readFileSync(site.args.target.password.file, "utf8"))).toBe(true);
  const files = filesIn(lab.backend, lab.home).filter(([path]) => !path.endsWith("kubeconfig"));
  expect(files.map(([path]) => path).join()).toMatch(/stacks.*dev\.json/);
  expect(files.filter(([, text]) => leaks(text)).map(([path]) => path)).toEqual([]);
  expect(printed.filter(leaks)).toEqual([]);
});

test("`pulumi destroy` leaves the inventory as it was, and no login open", async () => {
  await pulumi("destroy", "--yes", "--skip-preview");
  expect(await site.vcenter.state()).toMatchObject({ inventory, logins: 0 });
});
