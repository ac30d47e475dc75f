import { expect, test } from "vitest";
import { failureOf, useVcenter } from "../support/vcenter/fixture.js";
import { makeOva } from "../support/vcenter/ova.js";
import { grantsOnPage } from "../support/vcenter/request-page.js";
import { scratchFolder } from "../unit/spec/labs.js";

const NODES = ["demo-1", "demo-2", "demo-3"];

test("extra disks are added and grown while it runs, and go with their VM", async () => {
  const vcenter = await useVcenter();
  const lab = vcenter.lab({ nodes: [{ disks: Array(8).fill("2GiB") }] });
  await lab.up();
  expect(await vcenter.vm("demo-1")).toMatchObject({ linked: true, disksGiB: [40, ...Array(8).fill(2)] });

  const more = vcenter.lab({ nodes: [{ disks: ["3GiB", ...Array(7).fill("2GiB"), "500MiB"] }] }, lab.identity);
  expect(await more.refresh()).toEqual([["has a 2 GiB disk, not 3", "lacks 1 disk"]]);
  await vcenter.control("resetCalls");
  await more.up();
  expect((await vcenter.vm("demo-1")).disksGiB).toEqual([40, 3, ...Array(7).fill(2), 1]);
  expect((await vcenter.state()).calls.PowerOnVM_Task).toBeUndefined();
  expect(await more.refresh()).toEqual([[]]);

  await more.destroy();
  expect(await vcenter.state()).toMatchObject({ files: [], directories: [] });
});

test("memory that is no multiple of 4 MiB is rounded up, and is then no drift", async () => {
  const vcenter = await useVcenter();
  const lab = vcenter.lab({ nodes: 1, size: { memory: "3.7GiB" } });
  await lab.up();
  expect((await vcenter.vm("demo-1")).memoryMiB).toBe(3792);
  expect(await lab.refresh()).toEqual([[]]);
});

test("a rule keeps the etcd nodes apart, follows a rebuilt one, and goes with the lab", async () => {
  const vcenter = await useVcenter();
  const lab = vcenter.lab({ cluster: "rke", nodes: [{}, {}, {}, { roles: ["worker"] }] });
  const members = async () => Object.values((await vcenter.state()).rules).map((ids) => ids.sort());
  const etcd = async () => (await Promise.all(NODES.map(vcenter.vm))).map(({ id }) => id).sort();
  await lab.up();
  expect(await members()).toEqual([await etcd()]);

  for (const order of ["powerOff", "destroy"]) await vcenter.control(order, await vcenter.vm("demo-2"));
  await lab.up();
  expect(await members()).toEqual([await etcd()]);
  expect(await lab.run(({ placement }) => placement.inspect(lab.plan, lab.context))).toEqual([]);

  await lab.destroy();
  expect(await members()).toEqual([]);
});

test.for([
  ["no DRS", 3, (vcenter) => vcenter.control("drs", { count: 0 }), "vsphere.anti-affinity", 0],
  ["too few hosts", 5, () => {}, "vsphere.anti-affinity", 0],
  [
    "no privilege",
    3,
    (vcenter, plan) =>
      vcenter.control("grant", { privileges: grantsOnPage(plan).flatMap(({ privileges }) => privileges) }),
    "vsphere.privileges",
    1,
  ],
])("with %s there is no rule, and a lab that insists is refused", async ([, nodes, arrange, code, warnings]) => {
  const vcenter = await useVcenter();
  const lab = vcenter.lab({ cluster: "rke", nodes });
  await arrange(vcenter, lab.plan);
  const insisting = vcenter.lab({ cluster: "rke", nodes, target: { antiAffinity: true } });
  expect(await failureOf(insisting.verify())).toMatchObject({ code, exitCode: 3 });
  await lab.up();
  expect((await vcenter.state()).rules).toEqual({});
  expect(lab.warnings()).toHaveLength(warnings);
});

test("the site's tags are attached and changed, and a wrong one is named before any clone", async () => {
  const vcenter = await useVcenter();
  await vcenter.control("addTags", { name: "Backup", kind: "VirtualMachine", options: { never: "", daily: "" } });
  await vcenter.control("addTags", { name: "Tier", kind: "Datastore", options: { gold: "" } });
  const tagged = (tags, identity) => vcenter.lab({ nodes: 2, target: { tags } }, identity);
  for (const [tags, words] of [
    [{ Backup: "nevr" }, 'Nearest: "never"'],
    [{ Bakup: "never" }, 'Nearest: "Backup"'],
    [{ Tier: "gold" }, "is not for VMs"],
    [{ Backup: ["never", "daily"] }, "only one tag"],
  ])
    expect(await failureOf(tagged(tags).up())).toMatchObject({ exitCode: 3, message: expect.stringContaining(words) });
  expect((await vcenter.state()).calls.CloneVM_Task).toBeUndefined();

  const lab = tagged({ Backup: "never" });
  await lab.up();
  const vm = await vcenter.vm("demo-2");
  expect(await vcenter.control("tagsOf", vm)).toEqual(["never"]);
  await tagged({ Backup: "daily" }, lab.identity).up(lab.plan);
  expect(await vcenter.control("tagsOf", vm)).toEqual(["daily"]);
});

test("a library's OVF is deployed once, with the page's privileges, and goes with the lab", async () => {
  const vcenter = await useVcenter();
  await vcenter.control("addFolder", { path: "/DC0/vm/labs" });
  await vcenter.control("addLibraryItem", { name: "noble", kind: "ovf", path: makeOva(scratchFolder()).folder });
  const before = await vcenter.inventory();
  const lab = vcenter.lab({ target: { library: "images", template: "noble" } });
  await vcenter.control("grant", { grants: grantsOnPage(lab.plan).filter(({ path }) => !path.endsWith("noble")) });

  // A base that never got its snapshot is made again.
  await vcenter.control("inject", { method: "CreateSnapshot_Task", kind: "unavailable" });
  await lab.up();
  for (const name of NODES)
    expect(await vcenter.vm(name)).toMatchObject({ linked: true, diskGiB: 40, vApp: false, power: "poweredOn" });
  for (const order of ["powerOff", "destroy"]) await vcenter.control(order, await vcenter.vm("demo-2"));
  await lab.up();
  expect((await vcenter.state()).calls.ImportVApp).toBe(2);
  expect(lab.warnings()).toEqual([]);

  await lab.destroy();
  expect(await vcenter.inventory()).toEqual(before);
});

test("a library's VM template is cloned in full, and a wrong name gets the nearest", async () => {
  const vcenter = await useVcenter();
  await vcenter.control("addLibraryItem", { name: "noble", id: (await vcenter.vm("base")).id });
  const from = (library, template) => vcenter.lab({ nodes: 1, target: { library, template } });
  expect((await failureOf(from("imags", "noble").verify())).message).toContain('Nearest: "images"');
  expect((await failureOf(from("images", "nobel").verify())).message).toContain('Nearest: "noble"');
  await from("images", "noble").up();
  expect(await vcenter.vm("demo-1")).toMatchObject({ linked: false, power: "poweredOn" });
});

test("a VM without VMware Tools does not lose its power in silence", async () => {
  const vcenter = await useVcenter();
  const lab = vcenter.lab({ nodes: 1 });
  await lab.up();
  vcenter.guests = {};
  const vm = await vcenter.vm("demo-1");
  await vcenter.control("powerOff", vm);
  await vcenter.control("powerOn", vm);
  await lab.run(({ power }) => power.stop("demo-1", lab.context));
  expect(lab.warnings()).toEqual(["demo-1 runs no VMware Tools, so its power is cut."]);
});
