// Labs whose machines start empty and boot an ISO.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { formatAdminRequest } from "../../engine/report/admin-request.js";
import { open } from "../../engine/targets/vsphere/index.js";
import { inspectTemplate } from "../../engine/targets/vsphere/templates/check.js";
import { drive, NETWORK } from "../support/vcenter/driver.js";
import { failureOf, useVcenter } from "../support/vcenter/fixture.js";

const openshift = {
  apiName: "api.demo.example.test",
  apiPort: 6443,
  appsDomain: "apps.demo.example.test",
  console: "https://console-openshift-console.apps.demo.example.test",
  vips: { api: "192.0.2.5", ingress: "192.0.2.6" },
};

/** It has no template unless `changes.target` names one. */
function isoLab(vcenter, { version = "4.20.0", ...changes } = {}, identity = undefined) {
  const { plan } = vcenter.lab({ nodes: 2, ...changes });
  const nodes = plan.nodes.map((node, index) => ({ ...node, mac: `00:50:56:00:00:0${index + 1}` }));
  const target = { ...plan.target, template: changes.target?.template };
  const cluster = { ...plan.cluster, version, openshift };
  return drive(open, { ...plan, target, nodes, cluster, os: "scos", media: { helperOs: plan.os } }, identity);
}

function newIso() {
  const folder = mkdtempSync(join(tmpdir(), "labwright-iso-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "agent.iso"), randomBytes(3 * 2 ** 20));
  return join(folder, "agent.iso");
}

async function installing(vcenter, changes) {
  const [lab, iso] = [isoLab(vcenter, changes), newIso()];
  await lab.putIso(iso);
  return { lab, iso, machines: await lab.up() };
}

const isSame = (one, other) => readFileSync(one).equals(readFileSync(other));
const privilegesIn = (text) => text.match(/\b[A-Z]\w+\.[\w.]+/g);
const requested = (lab, until = "Further") => privilegesIn(formatAdminRequest(lab.plan).split(until)[0]);
const NOTHING = { files: [], directories: [], logins: 0, cloning: 0, unspent: 0 };

test("with the requested privileges, empty EFI VMs boot the ISO, lose it while they run, and go", async () => {
  const vcenter = await useVcenter();
  const [before, lab, iso] = [await vcenter.inventory(), isoLab(vcenter), newIso()];
  await vcenter.control("grant", { privileges: requested(lab) });
  expect(await lab.hasIso()).toBe(false);
  await lab.putIso(iso);
  expect(await lab.hasIso()).toBe(true);
  expect(lab.context.events).toContainEqual({ type: "progress", text: "upload to LocalDS_0: 100%" });

  const poweredOn = once(vcenter.events, "poweredOn");
  const machines = await lab.up();
  const privateKey = { value: lab.keys("demo-1").loginKey.privateKey };
  expect(machines[0].login).toStrictEqual({ host: "192.0.2.11", port: 22, user: "core", privateKey });
  const [{ vm: first }] = await poweredOn;
  expect(first).toMatchObject({ firmware: "efi", version: "vmx-15", diskUuid: true, bootOrder: ["disk", "cdrom"] });
  expect(isSame(first.iso, iso)).toBe(true);
  const vm = await vcenter.vm("demo-2");
  expect(vm).toMatchObject({ cpus: 2, memoryMiB: 4096, diskGiB: 40, adapters: [{ mac: "00:50:56:00:00:02" }] });
  expect(Object.keys(vm.options).filter((key) => key.startsWith("guestinfo"))).toEqual([]);

  await lab.removeIso();
  await lab.removeIso();
  expect(await vcenter.state()).toMatchObject(NOTHING);
  expect(await vcenter.vm("demo-2")).toEqual({ ...vm, iso: undefined, power: "poweredOn" });
  expect(await lab.refresh()).toEqual([[], []]);
  await vcenter.control("powerOff", vm);
  await vcenter.control("resize", { ...vm, cpus: 4 });
  expect(await lab.up()).toEqual(machines);
  expect(await lab.refresh()).toEqual([[], []]);
  await lab.destroy();
  expect(await vcenter.state()).toMatchObject({ ...NOTHING, inventory: before });
});

test("a new ISO is for new VMs only, and an old one goes once no VM has it", async () => {
  const vcenter = await useVcenter();
  const { lab, iso, machines } = await installing(vcenter);
  const latest = newIso();
  await lab.putIso(newIso());
  await lab.putIso(latest);
  expect((await vcenter.state()).files).toHaveLength(2);
  await lab.run((target) => target.destroyMachine("demo-2", lab.context));
  expect((await lab.up())[0]).toEqual(machines[0]);
  expect(isSame((await vcenter.vm("demo-1")).iso, iso)).toBe(true);
  expect(isSame((await vcenter.vm("demo-2")).iso, latest)).toBe(true);
});

test("without the ISO, VMs still start, but none is made, replaced or dropped", async () => {
  const vcenter = await useVcenter();
  const { lab, machines } = await installing(vcenter);
  for (const name of ["demo-1", "demo-2"]) await vcenter.control("powerOff", await vcenter.vm(name));
  await vcenter.control("deleteFile", { path: (await vcenter.state()).files[0] });
  expect(await lab.up()).toEqual(machines);

  const gone = { code: "vsphere.media-gone", fix: expect.stringContaining("labwright recreate") };
  for (const changes of [{ nodes: 3 }, { nodes: 1, network: { ...NETWORK, firstAddress: "192.0.2.21" } }]) {
    expect(await failureOf(isoLab(vcenter, changes, lab.identity).up())).toMatchObject(gone);
  }
  expect(await lab.list()).toEqual(machines.map(({ name, instanceId }) => ({ name, instanceId, running: true })));
});

test("half an upload is not an ISO, and destroy removes it", async () => {
  const vcenter = await useVcenter();
  const lab = isoLab(vcenter);
  await vcenter.control("inject", { method: "upload", kind: "refuse" });
  expect(await failureOf(lab.putIso(newIso()))).toMatchObject({ code: "vsphere.upload", exitCode: 3 });
  expect((await vcenter.state()).files).toHaveLength(1);
  expect(await lab.hasIso()).toBe(false);
  await lab.destroy();
  expect(await vcenter.state()).toMatchObject(NOTHING);
});

const CALLS = ["MakeDirectory", "SearchDatastore_Task", "MoveDatastoreFile_Task", "DeleteDatastoreFile_Task"];

test.for([
  ...["cut", "short", "drop", "expire", "unavailable"].map((kind) => ["upload", kind]),
  ...[...CALLS, "CreateVM_Task", "ReconfigVM_Task", "PowerOnVM_Task"].map((method) => [method, "drop"]),
  ["CreateVM_Task", "expire"],
])("%s: a fault of the kind %s is overcome within the run", async ([method, kind]) => {
  const vcenter = await useVcenter();
  if (method === "CreateVM_Task") await vcenter.control("slowClones", { milliseconds: 800 });
  await vcenter.control("inject", { method, kind });
  const { lab, iso } = await installing(vcenter);
  for (const name of ["demo-1", "demo-2"]) {
    const vm = await vcenter.vm(name);
    expect(vm).toMatchObject({ power: "poweredOn", bootOrder: ["disk", "cdrom"] });
    expect(isSame(vm.iso, iso)).toBe(true);
  }
  await lab.destroy();
  expect(await vcenter.state()).toMatchObject(NOTHING);
});

const failedCreation = (kind) => async (vcenter, lab) => {
  await vcenter.control("inject", { method: "CreateVM_Task", kind });
  expect(await failureOf(lab.up())).toMatchObject({ exitCode: 3 });
};

async function interrupt(vcenter, lab) {
  await vcenter.control("slowClones", { milliseconds: 1000 });
  const run = isoLab(vcenter, {}, lab.identity);
  void once(vcenter.events, "creating").then(run.context.abort);
  await expect(run.up()).rejects.toMatchObject({ name: "AbortError" });
}

describe.for([
  ["a creation that fails", failedCreation("fail")],
  ["a creation that fails and leaves its VM", failedCreation("fail-late")],
  ["Ctrl-C while a VM is being created", interrupt],
])("after %s", ([, mishap]) => {
  test("up finishes with one VM for each node", async () => {
    const vcenter = await useVcenter();
    const lab = isoLab(vcenter);
    await lab.putIso(newIso());
    await mishap(vcenter, lab);
    for (const { name, instanceId } of await lab.up()) {
      expect(await vcenter.vm(name)).toMatchObject({
        uuid: instanceId,
        power: "poweredOn",
        bootOrder: ["disk", "cdrom"],
      });
    }
  });

  test("destroy leaves nothing", async () => {
    const vcenter = await useVcenter();
    const [before, lab] = [await vcenter.inventory(), isoLab(vcenter)];
    await lab.putIso(newIso());
    await mishap(vcenter, lab);
    await lab.destroy();
    expect(await vcenter.state()).toMatchObject({ ...NOTHING, inventory: before });
  });
});

test("the ISO is found again when another member of the datastore cluster has more room", async () => {
  const vcenter = await useVcenter();
  await vcenter.control("addDatastoreCluster", { name: "R&D pod" });
  const [lab, iso] = [isoLab(vcenter, { target: { datastore: "R&D pod" } }), newIso()];
  await vcenter.control("datastore", { name: "R&D pod-b", freeGiB: 5000 });
  await lab.putIso(iso);
  await vcenter.control("datastore", { name: "R&D pod-a", freeGiB: 6000 });
  await lab.up();
  expect((await vcenter.state()).files).toEqual([expect.stringMatching(/^\[R&D pod-b\] .*\.iso$/)]);
  expect(isSame((await vcenter.vm("demo-1")).iso, iso)).toBe(true);
  await isoLab(vcenter, { target: { datastore: "LocalDS_0" } }, lab.identity).destroy();
  expect(await vcenter.state()).toMatchObject(NOTHING);
});

test("destroy leaves another lab's ISO, and names its own if it may not delete it", async () => {
  const vcenter = await useVcenter();
  const { lab } = await installing(vcenter);
  await isoLab(vcenter).destroy();
  expect(await lab.hasIso()).toBe(true);
  await vcenter.control("grant", { privileges: requested(vcenter.lab()) });
  await lab.destroy();
  expect(lab.warnings()).toEqual([
    expect.stringMatching(/^The DRS rule demo-\w+-etcd stays/),
    expect.stringMatching(/^\[LocalDS_0\] demo-\w+-iso stays/),
  ]);
});

describe("the VM that builds the ISO", () => {
  const borrow = (lab) => {
    const node = { ...lab.plan.nodes[0], name: "iso-helper" };
    const request = { ...lab.request(node), os: lab.plan.media.helperOs, media: undefined };
    return lab.run((target) => target.ensureMachine(request, lab.context));
  };

  test("is a clone in the same lab, on the first node's address", async () => {
    const vcenter = await useVcenter();
    const lab = isoLab(vcenter, { target: { template: "base" } });
    await vcenter.control("grant", { privileges: requested(lab, "only to import") });
    expect((await borrow(lab)).login).toMatchObject({ host: "192.0.2.11", user: "labwright" });
    await lab.putIso(newIso());
    await lab.run((target) => target.destroyMachine("iso-helper", lab.context));
    await lab.up();
    expect((await lab.list()).map(({ name }) => name)).toEqual(["demo-1", "demo-2"]);
  });

  test("needs a template, as does the check of one", async () => {
    const lab = isoLab(await useVcenter());
    const refused = { code: "vsphere.no-template", exitCode: 2 };
    expect(await failureOf(borrow(lab))).toMatchObject({
      ...refused,
      message: expect.stringContaining("builds the ISO"),
    });
    expect(await failureOf(inspectTemplate(lab.plan, lab.context))).toMatchObject(refused);
  });
});

test("the checks cover the privileges, room for the ISO, x86-64-v3 and the floating addresses", async () => {
  const vcenter = await useVcenter();
  await vcenter.lab({ name: "other", nodes: 1, network: { ...NETWORK, firstAddress: openshift.vips.ingress } }).up();
  await vcenter.control("grant", { privileges: requested(vcenter.lab()) });
  await vcenter.control("evc", { evcMode: "intel-ivybridge" });
  await vcenter.control("datastore", { freeGiB: 29 });
  const problemsOf = async (version) => (await failureOf(isoLab(vcenter, { version }).verify())).problems;
  expect((await problemsOf("4.20.0")).map(({ message }) => message)).toEqual([
    expect.stringContaining("VirtualMachine.Interact.SetCDMedia, VirtualMachine.Inventory.Create"),
    expect.stringContaining("Datastore.Browse, Datastore.FileManagement"),
    expect.stringContaining("Datastore.FileManagement on the datacenter"),
    expect.stringContaining("below x86-64-v3"),
    expect.stringContaining("29.5 GiB"),
    expect.stringContaining("192.0.2.6, planned for ingress"),
  ]);
  expect(await problemsOf("5.0.0")).toHaveLength(6);
  expect(await problemsOf("4.19.0")).toHaveLength(5);
});

test("the administrator's request has the floating addresses and their DNS records, and no template", async () => {
  const text = formatAdminRequest(isoLab(await useVcenter()).plan);
  expect(text).toMatch(/api\.demo\.example\.test A 192\.0\.2\.5\n +\*\.apps\.demo\.example\.test A 192\.0\.2\.6\n/);
  expect(text).toMatch(/x86-64-v3[^]*1\.5 GiB for an ISO/);
  expect(text).not.toMatch(/template/i);
});
