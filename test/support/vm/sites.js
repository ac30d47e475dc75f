// The stand-ins for Workstation and vCenter, with real VMs as their guests.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { drives } from "../desktop/vmx.js";
import { installWorkstation } from "../desktop/workstation.js";
import { PASSWORD, startVcenter } from "../vcenter/simulator.js";
import { serveGuestinfo } from "./guestinfo.js";
import { template } from "./images.js";
import { overlayOf, startQemu } from "./qemu.js";
import { serveRepository } from "./repository.js";
import { startWire, WIRE } from "./wire.js";

const ONE_NODE = { os: "debian-13", docker: "26.1", cluster: "none", nodes: 1, size: { disk: "40GiB" } };
const bootTimeoutSeconds = 900;

/** `args` is a whole lab file, and `vm()` the lab's one VM, whose hardware clock starts `clockAhead` seconds ahead. */
export function startDesktopSite(clockAhead) {
  return startSite({ clockAhead }, async ({ powerOn, vm, undo }) => {
    let hasSnapshot = false;
    const vmware = await installWorkstation({
      boot({ vmx, settings }, { mac }) {
        return powerOn({ mac, cd: resolve(dirname(vmx), drives(settings).find(({ isCd }) => isCd).file) });
      },
      hasHalted: () => !vm().isRunning(),
      // A revert follows, and QEMU loads a snapshot into the VM that it has.
      cutPower: () => (hasSnapshot ? vm().monitor("stop") : vm().cutPower()),
      suspend: () => vm().monitor("stop"),
      resume: () => vm().monitor("cont"),
      saveAll: (_, name) => ((hasSnapshot = true), vm().snapshot("save", name)),
      restoreAll: (_, name) => vm().snapshot("load", name),
      saveDisk() {},
      remove() {},
    });
    undo.push(vmware.remove);
    const target = { ...vmware.target, imageFile: await vmware.makeImage(), overcommit: true, bootTimeoutSeconds };
    return { name: "laptop", target, ...ONE_NODE };
  });
}

/** The same on vCenter, less Docker, whose install takes minutes. */
export function startVsphereSite(clockAhead, image) {
  return startSite({ clockAhead, image }, async ({ powerOn, vm, undo, folder }) => {
    const guests = {
      poweredOn({ id, adapters, options }, control) {
        return powerOn({ mac: adapters[0].mac, options, onSet: (options) => control("guest", { id, options }) });
      },
      poweredOff: () => vm().cutPower(),
    };
    const vcenter = await startVcenter({ guests });
    undo.push(vcenter.stop);
    const network = { subnet: WIRE.subnet, gateway: WIRE.gateway, firstAddress: `${WIRE.prefix}.11` };
    const password = { file: join(folder, "password") };
    writeFileSync(password.file, PASSWORD, { mode: 0o600 });
    const target = { ...vcenter.target, password, bootTimeoutSeconds };
    return { name: "course", target, network: { ...network, dns: [WIRE.gateway] }, ...ONE_NODE, docker: "none" };
  });
}

async function startSite({ clockAhead, image = template }, startHypervisor) {
  const folder = mkdtempSync(join(tmpdir(), "vm-"));
  const undo = [() => rmSync(folder, { recursive: true, force: true })];
  async function stop() {
    const last = undo.pop();
    if (last) await Promise.resolve().then(last).finally(stop);
  }
  let wire, vm;

  async function powerOn({ mac, cd, options, onSet }) {
    const socket = join(folder, "guestinfo");
    const guestinfo = await serveGuestinfo(socket, options, onSet);
    undo.push(() => guestinfo.close());
    const disk = await overlayOf(join(image.use(), "disk.raw"), join(folder, "disk.qcow2"), "40G");
    const hardware = [
      ...[
        "-smp",
        "1",
        "-m",
        "2G",
        "-rtc",
        `base=${new Date(Date.now() + clockAhead * 1000).toISOString().slice(0, 19)}`,
      ],
      ...["-smbios", "type=1,manufacturer=VMware,, Inc.,product=VMware Virtual Platform", "-serial", `unix:${socket}`],
      ...["-device", "pvscsi", "-device", "scsi-hd,drive=disk", "-drive", `if=none,id=disk,file=${disk},cache=unsafe`],
      ...["-device", `vmxnet3,netdev=wire,mac=${mac}`],
      ...(cd ? ["-drive", `file=${cd},format=raw,media=cdrom,readonly=on`] : []),
    ];
    vm = await startQemu({ wire, image: image.path, folder, hardware });
    undo.push(vm.cutPower);
  }

  try {
    wire = await startWire();
    undo.push(wire.close);
    await wire.plugIn();
    const repository = await serveRepository();
    undo.push(() => repository.close());
    return { args: await startHypervisor({ powerOn, vm: () => vm, undo, folder }), vm: () => vm, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
