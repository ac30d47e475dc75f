import { range } from "es-toolkit";
import { count } from "../../../contracts/phrases.js";
import type { NodePlan } from "../../../contracts/plan.js";
import { vsphereError } from "../client/faults.js";
import { optionValues } from "../client/schema.js";
import { XmlNode } from "../client/xml.js";
import { addThinDisk, diskGiB } from "../inventory/devices.js";
import type { Difference } from "./hardware.js";
import { KEYS } from "./labels.js";
import type { Vm } from "./vm.js";

// A SCSI controller has the seventh place itself.
const UNITS = range(16).filter((unit) => unit !== 7);

/** The disks that are smaller than the plan says, the system's first. */
export function smallDisks(vm: Vm, { size, disksGiB = [] }: NodePlan): { disk: XmlNode; wantedGiB: number }[] {
  const disks = [vm.disk, ...extraDisks(vm)];
  return [size.diskGiB, ...disksGiB].flatMap((wantedGiB, index) => {
    const disk = disks[index];
    return disk && diskGiB(disk) < wantedGiB ? { disk, wantedGiB } : [];
  });
}

/** One request adds them and notes their places, so the VM never has one that we do not know of. */
export function missingDisks(vm: Vm, { disksGiB = [] }: NodePlan): Difference[] {
  const present = extraDisks(vm);
  const free = UNITS.filter((unit) => !onController(vm).some((device) => device.number("unitNumber") === unit));
  const units = disksGiB.map((_, index) => present[index]?.number("unitNumber") ?? free.shift());
  const missing = range(disksGiB.length).filter((index) => !present[index]);
  if (!vm.disk || missing.length === 0) return [];
  if (units.includes(undefined))
    throw vsphereError("disk", `The controller of ${vm.node} has no room for its disks.`, "Give the node fewer.");
  const [controllerKey, datastore] = [vm.disk.number("controllerKey"), vm.disk.ref("backing", "datastore")];
  const deviceChange = missing.map((index) =>
    addThinDisk({ key: -100 - index, controllerKey, unitNumber: units[index]! }, datastore, disksGiB[index]!),
  );
  const spec = { deviceChange, extraConfig: optionValues({ [KEYS.disks]: units.join() }) };
  return [{ phrase: `lacks ${count(missing.length, "disk")}`, spec, cold: false }];
}

function extraDisks(vm: Vm): (XmlNode | undefined)[] {
  const units = vm.options[KEYS.disks]?.split(",") ?? [];
  return units.map((unit) => onController(vm).find((device) => device.text("unitNumber") === unit));
}

function onController({ devices, disk }: Vm): XmlNode[] {
  return devices.filter((device) => device.text("controllerKey") === disk?.text("controllerKey"));
}
