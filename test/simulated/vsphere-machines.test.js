import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { NETWORK } from "../support/vcenter/driver.js";
import { failureOf, useVcenter } from "../support/vcenter/fixture.js";
import { pretendGuests, readGuestinfo } from "../support/vcenter/pretend-guests.js";

const CHANGES = /^(CloneVM|ReconfigVM|PowerO|Destroy_|Shutdown|CreateFolder)/;

describe("making machines", () => {
  test("gives marked, linked clones on different hosts, and destroy leaves the inventory as it was", async () => {
    const vcenter = await useVcenter();
    const before = await vcenter.inventory();
    const lab = vcenter.lab({ target: { folder: "labs/autumn" } });
    const machines = await lab.up();
    const vms = await Promise.all(machines.map(({ name }) => vcenter.vm(name)));
    for (const [index, vm] of vms.entries()) {
      expect(vm).toMatchObject({ power: "poweredOn", linked: true, cpus: 2, memoryMiB: 4096, diskGiB: 40 });
      expect(vm.uuid).toBe(machines[index].instanceId);
      expect(vm.path).toMatch(/^\/DC0\/vm\/labs\/autumn\/demo-\w{12}\/demo-\d$/);
      expect(vm.options).toMatchObject({ "labwright.lab-id": lab.mark.labId, "labwright.owner": "ada" });
      expect(vm.annotation).toContain("Owner: ada");
    }
    expect(new Set(vms.map(({ host }) => host)).size).toBe(3);

    await vcenter.control("resetCalls");
    expect(await lab.refresh()).toEqual([[], [], []]);
    expect(await lab.up()).toEqual(machines);
    expect(Object.keys((await vcenter.state()).calls).filter((name) => CHANGES.test(name))).toEqual([]);

    await lab.destroy();
    expect(await vcenter.state()).toMatchObject({ inventory: before, logins: 0 });
  });

  test("starts every clone before any has ended", async () => {
    const vcenter = await useVcenter();
    await vcenter.control("slowClones", { milliseconds: 1500 });
    const order = [];
    vcenter.events.on("cloning", () => order.push("clone")).on("poweredOn", () => order.push("on"));
    await vcenter.lab().up();
    expect(order).toEqual(["clone", "clone", "clone", "on", "on", "on"]);
  });

  test("sizes each node, with a full clone where the disk must grow", async () => {
    const vcenter = await useVcenter();
    await vcenter.control("addPool", { name: "class" });
    const nodes = [{ name: "small" }, { name: "large", size: { cpus: 6, memory: "8GiB", disk: "80GiB" } }];
    const lab = vcenter.lab({ nodes, target: { resourcePool: "class" } });
    await lab.up();
    expect(await vcenter.vm("small")).toMatchObject({ linked: true, cpus: 2, diskGiB: 40, pool: "class" });
    expect(await vcenter.vm("large")).toMatchObject({ linked: false, cpus: 6, memoryMiB: 8192, diskGiB: 80 });
    expect(lab.warnings()).toEqual([expect.stringContaining("full clones")]);
  });

  test("makes full clones on request, without the template's vApp settings and guestinfo", async () => {
    const vcenter = await useVcenter();
    const options = { "guestinfo.vendordata": "#cloud-config" };
    await vcenter.addTemplate("/DC0/vm/ova", { noSnapshot: true, vApp: true, options });
    await vcenter.lab({ nodes: 1, target: { template: "ova", clone: "full" } }).up();
    const vm = await vcenter.vm("demo-1");
    expect(vm).toMatchObject({ linked: false, vApp: false });
    expect(vm.options).not.toHaveProperty(["guestinfo.vendordata"]);
  });

  test.for([
    ["standard", "VM Network", "VM Network"],
    ["distributed", "DC0_DVPG0", "DC0_DVPG0"],
    ["NSX", "DC0_NSXPG0", "DC0_NSXPG0"],
    ["opaque NSX", "DC0_NSX0", "DC0_NSXPG1"],
  ])("joins a %s network", async ([, network, attached]) => {
    const vcenter = await useVcenter();
    const lab = vcenter.lab({ nodes: 1, target: { network } });
    await lab.up();
    expect((await vcenter.vm("demo-1")).adapters).toMatchObject([{ network: attached, connected: true }]);
    expect(await lab.refresh()).toEqual([[]]);
  });

  test("works with spaces, slashes, percent signs, ampersands and accents in every name", async () => {
    const vcenter = await useVcenter();
    const odd = (noun) => `${noun} R&D <50% a/b> Zürich`;
    const stored = (noun) => `${noun} R&D <50%25 a%2fb> Zürich`;
    await vcenter.control("addPool", { name: stored("pool") });
    await vcenter.control("addFolder", { path: `/DC0/vm/${stored("folder")}` });
    const rename = (noun, path) => vcenter.control("rename", { path, name: stored(noun) });
    await rename("network", "/DC0/network/VM Network");
    await vcenter.addTemplate("/DC0/vm/new");
    await rename("template", "/DC0/vm/new");
    await rename("cluster", "/DC0/host/DC0_C0");
    await rename("datacenter", "/DC0");
    const before = await vcenter.inventory();

    const names = Object.fromEntries(["network", "template", "cluster", "datacenter"].map((noun) => [noun, odd(noun)]));
    const target = { ...names, resourcePool: odd("pool"), folder: `${odd("folder")}/100% né%2fe` };
    const lab = vcenter.lab({ nodes: 1, target });
    await lab.up();
    const vm = await vcenter.vm("demo-1");
    expect(vm).toMatchObject({ pool: stored("pool"), adapters: [{ network: stored("network") }] });
    expect(vm.path).toContain(`/${stored("datacenter")}/vm/${stored("folder")}/100%25 né%2fe/demo-`);
    expect(await lab.refresh()).toEqual([[]]);
    await lab.destroy();
    expect(await vcenter.inventory()).toEqual(before);
  });
});

describe("the first boot", () => {
  test("gets the node's identity, and no private key stays behind, even if the guest redacts nothing", async () => {
    const careless = (vm, control) => control("guest", { id: vm.id, hostName: "demo-1", address: "192.0.2.11" });
    const vcenter = await useVcenter({ guests: { poweredOn: careless } });
    const lab = vcenter.lab({ nodes: 1 });
    const [[{ vm: booting }]] = await Promise.all([once(vcenter.events, "poweredOn"), lab.up()]);
    expect(readGuestinfo(booting, "userdata").ssh_keys.ed25519_private).toBe(lab.keys("demo-1").hostKey.privateKey);
    expect(readGuestinfo(booting, "metadata").network.ethernets.eth0).toMatchObject({
      match: { macaddress: booting.adapters[0].mac },
      addresses: ["192.0.2.11/24"],
    });
    const keys = Object.keys((await vcenter.vm("demo-1")).options).filter((key) => key.startsWith("guestinfo."));
    expect(keys.sort()).toEqual(["guestinfo.metadata", "guestinfo.metadata.encoding"]);
  });

  test("uses the MAC address of a DHCP reservation", async () => {
    const leased = (vm, control) => control("guest", { id: vm.id, hostName: "a", address: "192.0.2.50" });
    const vcenter = await useVcenter({ guests: { poweredOn: leased } });
    const nodes = [{ name: "a", address: "192.0.2.50", mac: "00:50:56:00:00:2a" }];
    await vcenter.lab({ nodes, network: { subnet: NETWORK.subnet, gateway: NETWORK.gateway, dhcp: true } }).up();
    const vm = await vcenter.vm("a");
    expect(vm.adapters).toMatchObject([{ mac: "00:50:56:00:00:2a" }]);
    const { eth0 } = readGuestinfo(vm, "metadata").network.ethernets;
    expect(eth0).toMatchObject({ dhcp4: true, "dhcp-identifier": "mac" });
    expect(eth0.addresses).toBeUndefined();
  });

  test("blames the template when nothing reads the settings, and is given them again after a power cut", async () => {
    const vcenter = await useVcenter({ guests: {} });
    const lab = vcenter.lab({ nodes: 1, target: { bootTimeoutSeconds: 1 } });
    const failure = await failureOf(lab.up());
    expect(failure).toMatchObject({ code: "vsphere.first-boot", fix: expect.stringContaining("open-vm-tools") });
    expect(await lab.refresh()).toEqual([["has not finished its first boot"]]);

    const { id } = await vcenter.vm("demo-1");
    await vcenter.control("guest", { id, options: { "guestinfo.userdata": "---" } });
    await vcenter.control("powerOff", { id });
    vcenter.guests = pretendGuests;
    const patient = vcenter.lab({ nodes: 1 }, lab.identity);
    const [[{ vm }]] = await Promise.all([once(vcenter.events, "poweredOn"), patient.up()]);
    expect(vm.id).toBe(id);
    expect(readGuestinfo(vm, "userdata")).toHaveProperty("ssh_keys");
  });
});

describe("drift", () => {
  const shape = ({ uuid, power, cpus, memoryMiB, adapters }) => ({ uuid, power, cpus, memoryMiB, adapters });

  test.for([
    [["is powered off"], [["powerOff"]]],
    [["is suspended"], [["suspend"]]],
    [
      ["has 4 CPUs, not 2", "has 512 MiB of memory, not 4096"],
      [["powerOff"], ["resize", { cpus: 4, memoryMiB: 512 }], ["powerOn"]],
    ],
    [["is not on the network VM Network"], [["plug", { network: "/DC0/network/DC0_DVPG0" }]]],
    [["has its network adapter disconnected"], [["unplug"]]],
    [["has lost its network adapter"], [["removeAdapter"]]],
  ])("a VM that %s is seen and repaired", async ([phrases, orders]) => {
    const vcenter = await useVcenter();
    const lab = vcenter.lab({ nodes: 2 });
    await lab.up();
    const original = await vcenter.vm("demo-1");
    for (const [order, args] of orders) await vcenter.control(order, { id: original.id, ...args });
    expect(await lab.refresh()).toEqual([phrases, []]);
    await lab.up();
    expect(await lab.refresh()).toEqual([[], []]);
    const repaired = await vcenter.vm("demo-1");
    expect(shape(repaired)).toEqual(shape(original));
    expect(readGuestinfo(repaired, "userdata")).toBeUndefined();
  });

  test("a deleted VM is gone, and its successor is a new machine", async () => {
    const vcenter = await useVcenter();
    const lab = vcenter.lab({ nodes: 1 });
    const [first] = await lab.up();
    const vm = await vcenter.vm("demo-1");
    for (const order of ["powerOff", "destroy"]) await vcenter.control(order, vm);
    expect(await lab.refresh()).toEqual([undefined]);
    const [second] = await lab.up();
    expect(second.instanceId).not.toBe(first.instanceId);
    expect(second.login).toEqual(first.login);
  });

  test("a new size shuts the guest down rather than cutting its power, and grows a full clone's disk", async () => {
    const vcenter = await useVcenter();
    const args = { nodes: 1, target: { clone: "full" } };
    const lab = vcenter.lab(args);
    const machines = await lab.up();
    expect(await vcenter.lab({ ...args, size: { cpus: 4, disk: "60GiB" } }, lab.identity).up()).toEqual(machines);
    expect(await vcenter.vm("demo-1")).toMatchObject({ cpus: 4, diskGiB: 60, power: "poweredOn" });
    const { calls } = await vcenter.state();
    expect([calls.ShutdownGuest, calls.PowerOffVM_Task]).toEqual([1, undefined]);
  });

  test("a linked clone's disk cannot grow, and the VM is left running", async () => {
    const vcenter = await useVcenter();
    const lab = vcenter.lab({ nodes: 1 });
    await lab.up();
    const failure = await failureOf(vcenter.lab({ nodes: 1, size: { disk: "60GiB" } }, lab.identity).up());
    expect(failure).toMatchObject({ code: "vsphere.disk", fix: expect.stringContaining("recreate") });
    expect(await vcenter.vm("demo-1")).toMatchObject({ diskGiB: 40, power: "poweredOn" });
  });

  test("settings that have gone stale are drift, never a failed refresh or a VM taken for gone", async () => {
    const vcenter = await useVcenter();
    const lab = vcenter.lab({ nodes: 1 });
    await lab.up();
    for (const target of [
      { thumbprint: "AB".repeat(32) },
      { password: { value: "last-month's" } },
      { network: "old" },
    ]) {
      const stale = vcenter.lab({ nodes: 1, target }, lab.identity);
      expect(await stale.refresh()).toEqual([[expect.stringMatching(/^cannot be inspected: /)]]);
    }
  });

  test("a VM that was renamed and moved is still ours", async () => {
    const vcenter = await useVcenter();
    const before = await vcenter.inventory();
    const lab = vcenter.lab({ nodes: 1 });
    const machines = await lab.up();
    await vcenter.control("move", { ...(await vcenter.vm("demo-1")), folder: "/DC0/vm" });
    await vcenter.control("rename", { path: "/DC0/vm/demo-1", name: "mine" });
    expect(await lab.up()).toEqual(machines);
    await lab.destroy();
    expect(await vcenter.inventory()).toEqual(before);
  });
});

describe("what is not ours", () => {
  const folderOf = ({ path }) => path.slice(0, path.lastIndexOf("/"));

  test("a copy of our VM, a stranger and a template in our folder outlive destroy, and so does the folder", async () => {
    const vcenter = await useVcenter();
    const lab = vcenter.lab({ nodes: 2 });
    await lab.up();
    const [first, second] = [await vcenter.vm("demo-1"), await vcenter.vm("demo-2")];
    const folder = folderOf(first);
    await vcenter.control("copy", { id: first.id, folder, name: "copy" });
    expect((await vcenter.vm("copy")).options["labwright.lab-id"]).toBe(lab.mark.labId);
    await vcenter.addTemplate(`${folder}/stranger`, { plain: true });
    for (const order of ["powerOff", "markAsTemplate"]) await vcenter.control(order, second);
    expect((await lab.list()).map(({ instanceId }) => instanceId)).toEqual([first.uuid]);

    await lab.destroy();
    const left = (await vcenter.inventory()).filter((path) => path.startsWith(folder));
    expect(left).toEqual([folder, `${folder}/copy`, `${folder}/demo-2`, `${folder}/stranger`]);
    expect(lab.warnings()).toEqual([expect.stringContaining("not this lab's")]);
  });

  test("a stranger with a node's name is neither adopted nor removed", async () => {
    const vcenter = await useVcenter();
    const lab = vcenter.lab({ nodes: 1 });
    await lab.up();
    const folder = folderOf(await vcenter.vm("demo-1"));
    await vcenter.addTemplate(`${folder}/demo-2`, { plain: true });
    const stranger = await vcenter.vm("demo-2");
    expect(await failureOf(vcenter.lab({ nodes: 2 }, lab.identity).up())).toMatchObject({ code: "vsphere.name-taken" });
    await lab.destroy();
    expect(await vcenter.vm("demo-2")).toEqual(stranger);
  });

  test("labs of one name keep apart; the last one out removes a folder that we made, but no other", async () => {
    const vcenter = await useVcenter();
    await vcenter.control("addFolder", { path: "/DC0/vm/labs" });
    const before = await vcenter.inventory();
    const args = { nodes: 1, target: { folder: "labs/ci" } };
    const [one, other] = [
      vcenter.lab(args),
      vcenter.lab({ ...args, network: { ...NETWORK, firstAddress: "192.0.2.21" } }),
    ];
    const [, [survivor]] = await Promise.all([one.up(), other.up()]);
    await one.destroy();
    expect(await vcenter.vm("demo-1")).toMatchObject({
      uuid: survivor.instanceId,
      path: expect.stringMatching(/^\/DC0/),
    });
    await other.destroy();
    expect(await vcenter.inventory()).toEqual(before);
  });
});
