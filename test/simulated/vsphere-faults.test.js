// Whatever goes wrong in one run, the next `up` leaves no duplicate, and the next `destroy` no orphan.
import { once } from "node:events";
import { execa } from "execa";
import { describe, expect, test, vi } from "vitest";
import { NETWORK } from "../support/vcenter/driver.js";
import { failureOf, useVcenter } from "../support/vcenter/fixture.js";

const UP = new URL("../support/vcenter/up.js", import.meta.url);

const failedClone = (kind, words) => async (vcenter, lab) => {
  await vcenter.control("inject", { method: "CloneVM_Task", kind, skip: 1 });
  expect(await failureOf(lab.up())).toMatchObject({ exitCode: 3, message: expect.stringContaining(words) });
};

async function killInMidClone(vcenter, { plan, identity }) {
  await vcenter.control("slowClones", { milliseconds: 1500 });
  const run = execa(process.execPath, [UP.pathname], { input: JSON.stringify({ plan, identity }), reject: false });
  let started = 0;
  const count = () => ++started === plan.nodes.length && run.kill("SIGKILL");
  vcenter.events.on("cloning", count);
  expect(await run).toMatchObject({ signal: "SIGKILL" });
  vcenter.events.off("cloning", count);
  // The killed run could not log out. Its tasks go on all the same.
  await vcenter.control("expireLogins");
  expect((await vcenter.state()).cloning).toBeGreaterThan(0);
}

async function interrupt(vcenter, lab) {
  await vcenter.control("slowClones", { milliseconds: 1000 });
  const run = vcenter.lab({}, lab.identity);
  void once(vcenter.events, "cloning").then(run.context.abort);
  await expect(run.up()).rejects.toMatchObject({ name: "AbortError" });
}

async function settled(vcenter) {
  await vi.waitUntil(async () => (await vcenter.state()).cloning === 0, { timeout: 30_000 });
  return vcenter.state();
}

async function expectWhole(vcenter, lab, machines) {
  const ours = (await settled(vcenter)).vms.filter((vm) => vm.options["labwright.lab-id"]);
  expect(ours.map(({ uuid }) => uuid).sort()).toEqual(machines.map(({ instanceId }) => instanceId).sort());
  expect(await lab.refresh()).toEqual(lab.plan.nodes.map(() => []));
}

describe.for([
  ["a clone that fails", failedClone("fail", "Insufficient disk space")],
  ["a clone that fails and leaves its VM", failedClone("fail-late", "remote host")],
  ["a SIGKILL in mid-clone", killInMidClone],
  ["Ctrl-C in mid-clone", interrupt],
])("after %s", ([, mishap]) => {
  test("up finishes with one VM for each node", async () => {
    const vcenter = await useVcenter();
    const lab = vcenter.lab();
    await mishap(vcenter, lab);
    await expectWhole(vcenter, lab, await lab.up());
  });

  test("destroy leaves nothing", async () => {
    const vcenter = await useVcenter();
    const [before, lab] = [await vcenter.inventory(), vcenter.lab()];
    await mishap(vcenter, lab);
    await lab.destroy();
    expect(await settled(vcenter)).toMatchObject({ inventory: before, logins: 0 });
  });
});

test("after a SIGKILL, up with fewer nodes and other addresses keeps none of the half-made VMs", async () => {
  const vcenter = await useVcenter();
  const lab = vcenter.lab();
  await killInMidClone(vcenter, lab);
  const changed = vcenter.lab({ nodes: 1, network: { ...NETWORK, firstAddress: "192.0.2.21" } }, lab.identity);
  await expectWhole(vcenter, changed, await changed.up());
});

const METHODS = [
  ...["CreateContainerView", "RetrievePropertiesEx", "HasPrivilegeOnEntities", "CreateFolder", "CloneVM_Task"],
  ...["ReconfigVM_Task", "PowerOnVM_Task", "PowerOffVM_Task", "Destroy_Task"],
];

describe.for([
  ["a dropped reply", "drop"],
  ["an expired login", "expire"],
  ["HTTP 503", "unavailable"],
])("%s", ([, kind]) => {
  test.for(METHODS)("at %s is overcome within the run", async (method) => {
    const vcenter = await useVcenter();
    const [before, lab] = [await vcenter.inventory(), vcenter.lab({ nodes: 2 })];
    // Slow enough that a clone whose reply was lost is still under way when it is asked for again.
    if (method === "CloneVM_Task") await vcenter.control("slowClones", { milliseconds: 800 });
    await vcenter.control("inject", { method, kind });
    await expectWhole(vcenter, lab, await lab.up());
    await lab.destroy();
    expect(await settled(vcenter)).toMatchObject({ inventory: before, logins: 0, unspent: 0 });
  });
});
