import { typed } from "../client/schema.js";
import type { DeviceChange } from "../inventory/devices.js";
import type { Lab } from "../lab.js";
import { reconfigure, type Vm } from "../machines/vm.js";
import { datastorePath, type Location } from "./files.js";
import { findShelves, isoIn, isosOn } from "./shelf.js";

/** Linux locks the drive's door, and without these an eject waits until a person answers a question about that. */
export const EJECT_UNASKED = { "cdrom.showIsoLockWarning": "FALSE", "msg.autoanswer": "TRUE" };

export function addDrive(key: number, controllerKey: number, iso: Location): DeviceChange {
  const backing = typed("VirtualCdromIsoBackingInfo", { fileName: datastorePath(iso), datastore: iso.datastore.ref });
  const connectable = { startConnected: true, allowGuestControl: true, connected: true };
  return {
    operation: "add",
    device: typed("VirtualCdrom", { key, backing, connectable, controllerKey, unitNumber: 0 }),
  };
}

/** Leaves what the vSphere Client calls a client device. */
export async function eject(lab: Lab, vm: Vm): Promise<void> {
  if (!vm.drive) return;
  const backing = typed("VirtualCdromRemotePassthroughBackingInfo", { deviceName: "", exclusive: false });
  const connectable = vm.drive.get("connectable")?.edited({ startConnected: "false", connected: "false" });
  const device = vm.drive.edited({ backing, connectable });
  await reconfigure(lab, vm, { deviceChange: [{ operation: "edit", device }] });
}

/** A drive whose ISO someone has deleted would keep the VM from starting. */
export async function ejectIfGone(lab: Lab, vm: Vm): Promise<void> {
  const inserted = isoIn(lab, vm);
  if (inserted && !isosOn(await findShelves(lab, [vm])).some(({ number }) => number === inserted)) await eject(lab, vm);
}
