import { expect, test } from "vitest";
import { failureOf, useVcenter } from "../support/vcenter/fixture.js";
import { grantsOnPage } from "../support/vcenter/request-page.js";

const NODES = ["demo-1", "demo-2", "demo-3"];

async function startLab() {
  const vcenter = await useVcenter();
  const lab = vcenter.lab();
  await lab.up();
  const store = (method, ...args) => lab.run(({ checkpoints }) => checkpoints[method](...args, lab.context));
  const snapshots = async () => (await Promise.all(NODES.map(vcenter.vm))).map((vm) => vm.snapshots);
  return { vcenter, lab, store, snapshots };
}

test("too little room, or a missing privilege, is named before any VM is touched", async () => {
  const { vcenter, lab, store } = await startLab();
  await vcenter.control("datastore", { name: "LocalDS_0", freeGiB: 11 });
  expect(await failureOf(store("verify", NODES))).toMatchObject({
    code: "vsphere.capacity",
    message: 'The datastore "LocalDS_0" has 11.0 GiB free, and a checkpoint needs 12.0 GiB.',
  });
  await vcenter.control("datastore", { name: "LocalDS_0", freeGiB: 12 });
  await vcenter.control("grant", { grants: grantsOnPage(lab.plan) });
  expect((await failureOf(store("verify", NODES))).message).toContain("VirtualMachine.State.RevertToSnapshot");
});

test("the listed privileges suffice, and removing a checkpoint spares the later one", async () => {
  const { vcenter, lab, store, snapshots } = await startLab();
  await vcenter.control("grant", { grants: grantsOnPage(lab.plan, /checkpoints/) });
  await store("verify", NODES);
  await store("save", "a1", NODES);
  await store("save", "b2", NODES);
  await store("remove", "a1");
  expect(await snapshots()).toEqual(NODES.map(() => ["labwright-b2"]));
  await store("revert", "b2", NODES);
  expect(await vcenter.vm("demo-2")).toMatchObject({ power: "poweredOff" });
});

test("with memory it needs a further privilege and more room, and the VMs are suspended and resumed", async () => {
  const { vcenter, lab, store, snapshots } = await startLab();
  const verify = () => lab.run(({ checkpoints }) => checkpoints.verify(NODES, lab.context, true));
  await vcenter.control("datastore", { name: "LocalDS_0", freeGiB: 12 });
  await vcenter.control("grant", { grants: grantsOnPage(lab.plan, /checkpoints(?! with)/) });
  expect(JSON.stringify((await failureOf(verify())).problems)).toMatch(
    /VirtualMachine.Interact.Suspend[^]*a checkpoint needs/,
  );
  await vcenter.control("grant", { grants: grantsOnPage(lab.plan, /checkpoints/) });
  for (const node of NODES) await store("suspend", node);
  await store("save", "a1", NODES);
  expect([(await vcenter.vm("demo-2")).power, await snapshots()]).toEqual([
    "suspended",
    NODES.map(() => ["labwright-a1"]),
  ]);
  await lab.run(({ power }) => power.start("demo-2", lab.context));
  expect(await vcenter.vm("demo-2")).toMatchObject({ power: "poweredOn" });
});

test("a lost reply leaves no second snapshot", async () => {
  const { vcenter, store, snapshots } = await startLab();
  await vcenter.control("inject", { method: "CreateSnapshot_Task", kind: "drop" });
  await store("save", "a1", NODES);
  expect(await snapshots()).toEqual(NODES.map(() => ["labwright-a1"]));
  expect((await vcenter.state()).unspent).toBe(0);
});

test("no VM is reverted unless all have the snapshot", async () => {
  const { vcenter, store } = await startLab();
  await store("save", "a1", NODES.slice(0, 2));
  expect((await failureOf(store("revert", "a1", NODES))).message).toContain("demo-3 has lost its snapshot");
  expect(await vcenter.vm("demo-1")).toMatchObject({ power: "poweredOn" });
});
