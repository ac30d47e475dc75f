// vmrun 1.17, after its usage text and the reports of Packer's and Vagrant's users.
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { execa } from "execa";
import { complaintAbout, devicesOf } from "./hardware.js";
import { drives, load, store, VmrunError } from "./vmx.js";

const USAGE = "\nvmrun version 1.17.0 build-24238078\n\nUsage: vmrun [AUTHENTICATION-FLAGS] COMMAND [PARAMETERS]\n";

const beside = (vmx, ending) => vmx.replace(/\.vmx$/, ending);
const snapshotsOf = (vmx) => (existsSync(beside(vmx, ".vmsd")) ? JSON.parse(readFileSync(beside(vmx, ".vmsd"))) : []);
const keepSnapshots = (vmx, snapshots) => writeFileSync(beside(vmx, ".vmsd"), JSON.stringify(snapshots));

function fail(message) {
  throw new VmrunError(message);
}

function snapshotNamed(vmx, name) {
  const found = snapshotsOf(vmx).filter((snapshot) => snapshot.name === name);
  if (found.length > 1) fail("The name does not uniquely identify one snapshot");
  return found[0] ?? fail("Invalid snapshot name");
}

function cancel(vmx, complaints) {
  const block = (lines) => ["Msg_Post: Error", ...lines, "-".repeat(40)];
  const lines = [...complaints, ["[msg.vmx.poweron.failed] Failed to start the virtual machine."]].flatMap(block);
  writeFileSync(
    join(dirname(vmx), "vmware.log"),
    lines.map((line) => `${new Date().toISOString()} In(05) vmx ${line}\n`).join(""),
  );
  fail("The operation was canceled");
}

/** `host.tools` says whether guests have VMware Tools, and `host.vmmon` whether the kernel module is loaded. */
export function makeVmrun(guests, host) {
  const powered = new Map();
  const cloning = new Set();

  async function isRunning(vmx) {
    if (powered.has(vmx) && (await guests.hasHalted(powered.get(vmx)))) powerOff(vmx);
    return powered.has(vmx);
  }

  /** VMware writes the file from memory, so an edit made meanwhile is lost. */
  function powerOff(vmx) {
    if (powered.has(vmx) && existsSync(vmx)) store(vmx, powered.get(vmx).settings);
    powered.delete(vmx);
    rmSync(`${vmx}.lck`, { recursive: true, force: true });
  }

  const vmOf = (vmx) => ({ id: load(vmx)["uuid.bios"], vmx, settings: load(vmx) });
  const requireOn = async (vmx) => (await isRunning(vmx)) || fail(`The virtual machine is not powered on: ${vmx}`);
  const requireOff = async (vmx) =>
    (await isRunning(vmx)) && fail("The virtual machine should not be powered on. It is already running.");
  const counted = (heading, items) => [`${heading}: ${items.length}`, ...items];

  const commands = {
    async list() {
      await Promise.all([...powered.keys()].map(isRunning));
      return counted("Total running VMs", [...powered.keys()]);
    },

    async clone(vmx, copy, kind, ...flags) {
      const flag = (name) => flags.find((found) => found.startsWith(`-${name}=`))?.slice(name.length + 2);
      if (kind !== "linked" || host.edition === "Player") fail("One of the parameters was invalid");
      if (existsSync(copy)) fail("The destination file already exists");
      if (cloning.has(vmx)) fail("The file is already in use");
      const { settings } = snapshotNamed(vmx, flag("snapshot"));
      const disk = drives(settings).find(({ isCd }) => !isCd);
      const child = disk.file.replace(".vmdk", "-cl1.vmdk");
      mkdirSync(dirname(copy), { recursive: true });
      cloning.add(vmx);
      const made = await execa({
        reject: false,
      })`qemu-img create -f vmdk -F vmdk -b ${join(dirname(vmx), disk.file)} ${join(dirname(copy), child)}`;
      cloning.delete(vmx);
      if (made.failed) fail("A file was not found");
      const identity = { "uuid.bios": randomBytes(8).toString("hex"), displayname: flag("cloneName") };
      const adapter = { "ethernet0.addresstype": "generated", "ethernet0.generatedaddress": "00:0c:29:00:00:01" };
      store(copy, { ...settings, ...identity, ...adapter, [disk.key]: child });
    },

    async start(vmx, window) {
      if (await isRunning(vmx)) return;
      if (window !== "nogui")
        fail("Cannot launch the UI because no display server is present in the current environment");
      if (!host.vmmon)
        cancel(vmx, [
          [
            "[msg.vmmonPosix.openFailed] Could not open /dev/vmmon: No such file or directory.",
            "Please make sure that the kernel module `vmmon' is loaded.",
          ],
        ]);
      const vm = vmOf(vmx);
      const complaint = await complaintAbout(vmx, vm.settings);
      if (complaint) cancel(vmx, [[complaint]]);
      if (existsSync(beside(vmx, ".vmss"))) await guests.resume(vm);
      else await guests.boot(vm, await devicesOf(vmx, vm.settings));
      rmSync(beside(vmx, ".vmss"), { force: true });
      mkdirSync(`${vmx}.lck`, { recursive: true });
      powered.set(vmx, vm);
    },

    async stop(vmx, how) {
      await requireOn(vmx);
      if (how === "soft" && !host.tools) fail(`The VMware Tools are not running in the virtual machine: ${vmx}`);
      await guests[how === "soft" ? "shutDown" : "cutPower"](vmOf(vmx));
      powerOff(vmx);
    },

    async suspend(vmx) {
      await requireOn(vmx);
      await guests.suspend(vmOf(vmx));
      writeFileSync(beside(vmx, ".vmss"), "");
      powerOff(vmx);
    },

    listSnapshots: (vmx) =>
      counted(
        "Total snapshots",
        snapshotsOf(vmx).map(({ name }) => name),
      ),

    async snapshot(vmx, name) {
      // The real one would save the memory too, which a container cannot.
      await requireOff(vmx);
      const uid = randomBytes(4).toString("hex");
      const isSuspended = existsSync(beside(vmx, ".vmss"));
      await guests[isSuspended ? "saveAll" : "saveDisk"](vmOf(vmx), uid);
      keepSnapshots(vmx, [...snapshotsOf(vmx), { name, uid, isSuspended, settings: load(vmx) }]);
    },

    async revertToSnapshot(vmx, name) {
      const { uid, isSuspended, settings } = snapshotNamed(vmx, name);
      if (await isRunning(vmx)) await commands.stop(vmx, "hard");
      await guests[isSuspended ? "restoreAll" : "restoreDisk"](vmOf(vmx), uid);
      if (isSuspended) writeFileSync(beside(vmx, ".vmss"), "");
      else rmSync(beside(vmx, ".vmss"), { force: true });
      store(vmx, settings);
    },

    deleteSnapshot(vmx, name) {
      const { uid } = snapshotNamed(vmx, name);
      keepSnapshots(
        vmx,
        snapshotsOf(vmx).filter((snapshot) => snapshot.uid !== uid),
      );
    },

    async deleteVM(vmx) {
      await requireOff(vmx);
      const vm = vmOf(vmx);
      await guests.remove(vm);
      const disks = drives(vm.settings)
        .filter(({ isCd }) => !isCd)
        .map(({ file }) => join(dirname(vmx), file));
      for (const file of [vmx, beside(vmx, ".vmsd"), ...disks]) rmSync(file, { force: true });
    },
  };

  return async function vmrun(all) {
    const [type, [command, ...args]] = all[0] === "-T" ? [all[1], all.slice(2)] : ["ws", all];
    if (type !== "ws" || !Object.hasOwn(commands, command)) return { code: 255, stdout: USAGE };
    try {
      if (command !== "list") load(isAbsolute(args[0]) ? args[0] : "");
      const lines = (await commands[command](...args)) ?? [];
      return { stdout: lines.map((line) => `${line}\n`).join("") };
    } catch (error) {
      if (error instanceof VmrunError) return { code: 255, stdout: `Error: ${error.message}\n` };
      throw error;
    }
  };
}
