import { expect, test } from "vitest";
import { formatAdminRequest } from "../../engine/report/admin-request.js";
import { failureOf, useVcenter } from "../support/vcenter/fixture.js";

const HOSTS = { memoryMiB: 65536, cpus: 16, evcMode: "intel-skylake" };
const privilegesIn = (text) => text.match(/\b(VirtualMachine|Folder|Resource|Datastore|Network|VApp)\.[\w.]+/g);

/** What `up` fails with, having created nothing and left no login. */
async function refusal(vcenter, changes) {
  const before = await vcenter.inventory();
  const failure = await failureOf(vcenter.lab(changes).up());
  expect(await vcenter.state()).toMatchObject({ inventory: before, logins: 0 });
  expect(failure.exitCode).toBe(3);
  return failure;
}

test("a fit vCenter passes without a warning", async () => {
  const lab = (await useVcenter()).lab({ cluster: "rke" });
  await lab.verify();
  expect(lab.warnings()).toEqual([]);
});

test("all wrong names are reported at once, each with the nearest first", async () => {
  const vcenter = await useVcenter();
  const target = { cluster: "DC0_C9", datastore: "localds_0", network: "VM Netwrok", template: "bass" };
  const { problems } = await refusal(vcenter, { target });
  expect(problems.map(({ path, message }) => [path, /Nearest: "(.*?)"/.exec(message)[1]])).toEqual([
    ["target.cluster", "DC0_C0"],
    ["target.datastore", "LocalDS_0"],
    ["target.network", "VM Network"],
    ["target.template", "base"],
  ]);
  expect((await refusal(vcenter, { target: { datacenter: "DC1" } })).message).toContain('Nearest: "DC0"');
  expect((await refusal(vcenter, { target: { resourcePool: "class" } })).subject).toBe("target.resourcePool");
});

test("an ambiguous name is refused, and a path or an ID settles it", async () => {
  const vcenter = await useVcenter();
  await vcenter.control("addFolder", { path: "/DC0/vm/old" });
  await vcenter.addTemplate("/DC0/vm/old/base");
  const failure = await refusal(vcenter);
  expect(failure).toMatchObject({ code: "vsphere.ambiguous", message: expect.stringContaining('"/old/base"') });
  const [{ id }] = await vcenter.vms("base");
  for (const template of ["old/base", "/base", id]) await vcenter.lab({ target: { template } }).verify();
});

test("a datastore with an awkward name is found, and suggested as the vSphere Client shows it", async () => {
  const vcenter = await useVcenter();
  await vcenter.control("rename", { path: "/DC0/datastore/LocalDS_0", name: "SSD 50%25 a%2fb & é" });
  await vcenter.lab({ target: { datastore: "SSD 50% a/b & é".normalize("NFD") } }).verify();
  expect((await refusal(vcenter)).message).toContain('Nearest: "SSD 50% a/b & é"');
});

test("a folder that looks misspelt gets a warning", async () => {
  const vcenter = await useVcenter();
  await vcenter.control("addFolder", { path: "/DC0/vm/Labs" });
  const lab = vcenter.lab();
  await lab.verify();
  expect(lab.warnings()).toEqual([expect.stringContaining('Did you mean "Labs"?')]);
});

test("the privileges in the administrator's request are enough, and each missing one is named", async () => {
  const vcenter = await useVcenter();
  const lab = vcenter.lab({ target: { clone: "full" }, size: { disk: "50GiB" } });
  const requested = privilegesIn(formatAdminRequest(lab.plan).split("Further privileges")[0]);
  const withheld = ["Folder.Delete", "VirtualMachine.Config.Memory", "Network.Assign"];
  await vcenter.control("grant", { privileges: requested.filter((id) => !withheld.includes(id)) });
  const { problems } = await refusal(vcenter);
  expect(problems.flatMap(({ message }) => privilegesIn(message))).toEqual(withheld);

  await vcenter.control("grant", { privileges: requested });
  await lab.up();
  await vcenter.control("unplug", await vcenter.vm("demo-1"));
  await lab.up();
  await lab.destroy();
  expect(await vcenter.vms("demo-1")).toEqual([]);
});

test("a privilege that is lost after the checks is named too", async () => {
  const vcenter = await useVcenter();
  const lab = vcenter.lab({ nodes: 1 });
  await lab.up();
  await vcenter.control("grant", { privileges: ["VirtualMachine.Interact.PowerOff"] });
  const failure = await failureOf(lab.destroy());
  expect(failure).toMatchObject({ code: "vsphere.privileges", exitCode: 3 });
  expect(failure.message).toContain("VirtualMachine.Inventory.Delete");
});

test("too few processors, too little memory and too little storage are reported together", async () => {
  const vcenter = await useVcenter();
  await vcenter.control("hosts", { ...HOSTS, memoryMiB: 4096, cpus: 1 });
  await vcenter.control("datastore", { freeGiB: 20 });
  expect((await refusal(vcenter)).problems.map(({ message }) => message)).toEqual([
    expect.stringContaining("1 logical processors"),
    expect.stringMatching(/needs 12 GiB more memory.* 9 GiB free/),
    expect.stringMatching(/has 20 GiB free.* about 42 GiB/),
  ]);
});

test("memory that the lab already uses is allowed for, and overcommit turns a shortage into a warning", async () => {
  const vcenter = await useVcenter();
  const lab = vcenter.lab();
  await lab.up();
  await vcenter.control("hosts", { ...HOSTS, memoryMiB: 1024 });
  await vcenter.control("datastore", { freeGiB: 1 });
  await lab.verify();

  const larger = { size: { memory: "5GiB" } };
  expect((await failureOf(vcenter.lab(larger, lab.identity).verify())).message).toContain("3 GiB more memory");
  const daring = vcenter.lab({ ...larger, target: { overcommit: true } }, lab.identity);
  await daring.verify();
  expect(daring.warnings()).toEqual([expect.stringContaining("3 GiB more memory")]);
});

test("a pool's limit and hosts in maintenance count", async () => {
  const vcenter = await useVcenter();
  await vcenter.control("addPool", { name: "small", memoryMiB: 8192 });
  expect((await refusal(vcenter, { target: { resourcePool: "small" } })).message).toContain('pool "small"');
  await vcenter.control("hosts", { ...HOSTS, maintenance: true });
  expect((await refusal(vcenter)).message).toContain("maintenance mode");
});

test("an EVC level below x86-64-v2 is refused where the system or the images need it", async () => {
  const vcenter = await useVcenter();
  await vcenter.control("evc", { evcMode: "intel-penryn" });
  expect(await refusal(vcenter, { os: "rocky-9" })).toMatchObject({ code: "vsphere.evc" });
  expect((await refusal(vcenter, { cluster: "rke" })).message).toContain("the cluster's images");
  await vcenter.lab().verify();

  await vcenter.control("evc", { evcMode: "" });
  await vcenter.control("hosts", { ...HOSTS, evcMode: "amd-greyhound" });
  expect(await refusal(vcenter, { os: "alma-9" })).toMatchObject({ code: "vsphere.evc" });
});

test.for([
  ["has no snapshot", { noSnapshot: true }, {}],
  ["holds centos8_64Guest", { guestId: "centos8_64Guest" }, {}],
  ["holds windows9_64Guest", { guestId: "windows9_64Guest" }, {}],
  ["has a 10 GiB disk", { diskGiB: 10 }, { clone: "linked" }],
])("a template that %s is unfit", async ([words, traits, target]) => {
  const vcenter = await useVcenter();
  await vcenter.addTemplate("/DC0/vm/unfit", traits);
  const failure = await refusal(vcenter, { target: { template: "unfit", ...target } });
  expect(failure).toMatchObject({ code: "vsphere.template", message: expect.stringContaining(words) });
});

test("a source that is running is unfit, and one that never ran VMware Tools gets a warning", async () => {
  const vcenter = await useVcenter();
  await vcenter.addTemplate("/DC0/vm/plain", { plain: true, noTools: true });
  const lab = vcenter.lab({ target: { template: "plain" } });
  await lab.verify();
  expect(lab.warnings()).toEqual([expect.stringContaining("never reported VMware Tools")]);
  await vcenter.control("powerOn", await vcenter.vm("plain"));
  expect((await refusal(vcenter, { target: { template: "plain" } })).message).toContain("not powered off");
});

test("an address that another VM has on the same network is refused", async () => {
  const vcenter = await useVcenter();
  await vcenter.lab({ name: "first", nodes: 1 }).up();
  const failure = await refusal(vcenter);
  expect(failure).toMatchObject({ code: "vsphere.address-taken", message: expect.stringContaining('"first-1"') });
  await vcenter.lab({ target: { network: "DC0_DVPG0" } }).verify();
});
