import { minBy } from "es-toolkit";
import { typed, type Data } from "../client/schema.js";
import type { Ref, XmlNode } from "../client/xml.js";

export const DEVICES = "config.hardware.device";
export type DeviceChange = Data<"VirtualDeviceConfigSpec">;

export function rootDisk(vm: XmlNode): XmlNode | undefined {
  const disks = vm.items(DEVICES).filter((device) => device.kind === "VirtualDisk");
  return minBy(disks, (disk) => disk.number("key"));
}

export function diskGiB(disk: XmlNode): number {
  return disk.number("capacityInKB") / 2 ** 20;
}

export function growDisk(disk: XmlNode, gibibytes: number): DeviceChange {
  const capacity = { capacityInKB: `${gibibytes * 2 ** 20}`, capacityInBytes: `${gibibytes * 2 ** 30}` };
  return { operation: "edit", device: disk.edited(capacity) };
}

interface DiskPlace {
  key: number;
  controllerKey: number;
  unitNumber: number;
}

export function addThinDisk(place: DiskPlace, datastore: Ref | undefined, gibibytes: number): DeviceChange {
  // With no file name, the disk goes into the VM's own directory.
  return { operation: "add", fileOperation: "create", device: newDisk(place, { fileName: "", datastore }, gibibytes) };
}

export function attachDisk(place: DiskPlace, fileName: string, gibibytes: number): DeviceChange {
  return { operation: "add", device: newDisk(place, { fileName }, gibibytes) };
}

function newDisk(place: DiskPlace, file: { fileName: string; datastore?: Ref }, gibibytes: number): XmlNode {
  const backing = typed("VirtualDiskFlatVer2BackingInfo", { ...file, diskMode: "persistent", thinProvisioned: true });
  const capacity = { capacityInKB: gibibytes * 2 ** 20, capacityInBytes: gibibytes * 2 ** 30 };
  return typed("VirtualDisk", { ...place, backing, ...capacity });
}

export function firstDrive(vm: XmlNode): XmlNode | undefined {
  const drives = vm.items(DEVICES).filter((device) => device.kind === "VirtualCdrom");
  return minBy(drives, (drive) => drive.number("key"));
}

export function adapters(vm: XmlNode): XmlNode[] {
  return vm.items(DEVICES).filter(({ kind = "" }) => /^Virtual(Vmxnet|E1000|PCNet32|SriovEthernetCard)/.test(kind));
}

/** Without a MAC address, vCenter assigns one. */
export function addAdapter(backing: XmlNode, macAddress: string | undefined): DeviceChange {
  const connectable = { startConnected: true, allowGuestControl: true, connected: true };
  const addressType = macAddress ? "manual" : "generated";
  return {
    operation: "add",
    device: typed("VirtualVmxnet3", { key: -1, backing, connectable, addressType, macAddress }),
  };
}

/** `config.extraConfig` as a record. */
export function optionsOf(vm: XmlNode): Record<string, string | undefined> {
  return Object.fromEntries(vm.items("config.extraConfig").map((entry) => [entry.text("key"), entry.text("value")]));
}
