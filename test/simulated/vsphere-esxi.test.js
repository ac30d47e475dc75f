import { expect, test } from "vitest";
import { importTemplate } from "../../engine/targets/vsphere/templates/import.js";
import { testContext } from "../support/context.js";
import { failureOf, useVcenter } from "../support/vcenter/fixture.js";
import { makeOva } from "../support/vcenter/ova.js";
import { scratchFolder } from "../unit/spec/labs.js";

async function setUp() {
  const host = await useVcenter({ esx: true });
  const source = { location: makeOva(scratchFolder()).file };
  const importing = () => importTemplate({ settings: host.lab().plan.target, source, diskGiB: 20 }, testContext());
  const vms = async () => (await host.state()).vms.filter(({ name }) => name.startsWith("demo-"));
  return { host, importing, vms };
}

test("a standalone host imports the OVA, copies its disk for each node, and keeps nothing of the lab", async () => {
  const { host, importing, vms } = await setUp();
  expect([await importing(), await importing()]).toEqual([true, false]);
  const before = await host.inventory();
  const lab = host.lab({ nodes: [{ disks: ["5GiB"] }, {}] });

  // The copy is made, and its reply is lost.
  await host.control("inject", { method: "CopyVirtualDisk_Task", kind: "drop" });
  await lab.up();
  const running = {
    power: "poweredOn",
    cpus: 2,
    memoryMiB: 4096,
    version: "vmx-15",
    adapters: [{ network: "VM Network" }],
  };
  expect((await vms()).sort((one, other) => one.name.localeCompare(other.name))).toMatchObject([
    { ...running, disksGiB: [40, 5] },
    { ...running, disksGiB: [40] },
  ]);
  expect(await lab.refresh()).toEqual([[], []]);
  expect(lab.warnings()).toEqual([]);

  await lab.destroy();
  expect(await host.state()).toMatchObject({ inventory: before, files: [], logins: 0 });
});

test("two labs may have nodes of one name there", async () => {
  const { host, importing, vms } = await setUp();
  await importing();
  const [one, other] = ["192.0.2.11", "192.0.2.12"].map((address) => host.lab({ nodes: [{ address }] }));
  await one.up();
  await other.up();
  await one.destroy();
  expect(await vms()).toMatchObject([{ options: { "labwright.lab-id": other.mark.labId } }]);
});

test("the free licence, and what takes a vCenter, are named before anything is made", async () => {
  const { host, importing } = await setUp();
  await importing();
  expect(await failureOf(host.lab({ target: { folder: "labs" } }).verify())).toMatchObject({
    code: "vsphere.esxi",
    subject: "target.folder",
  });

  const lab = host.lab();
  await lab.up();
  await host.control("freeLicence");
  const licence = { code: "vsphere.licence", exitCode: 3 };
  expect(await failureOf(lab.verify())).toMatchObject(licence);
  expect(await failureOf(importing())).toMatchObject(licence);
  expect(await failureOf(lab.destroy())).toMatchObject(licence);
});
