import { read } from "../client/properties.js";
import { optionValues } from "../client/schema.js";
import { runTask } from "../client/tasks.js";
import { DEVICES, diskGiB, growDisk, rootDisk } from "../inventory/devices.js";
import type { Lab } from "../lab.js";
import { reconfigure, type Vm } from "../machines/vm.js";
import { IMPORTED } from "./template.js";

interface Preparation {
  /** The disk is grown to this, because a linked clone's cannot be. */
  diskGiB: number;
  annotation: string;
  /** Of what it was made from. */
  sha256: string;
}

/** Makes a VM that has just been imported fit to be cloned. A standalone host copies its disk, which takes no snapshot. */
export async function prepareForClones(
  place: Omit<Lab, "mark">,
  vm: Pick<Vm, "ref" | "node">,
  { diskGiB: wanted, annotation, sha256 }: Preparation,
): Promise<void> {
  const imported = await read(place, vm.ref, [DEVICES, "config.vAppConfig"]);
  const disk = imported && rootDisk(imported);
  await reconfigure(place, vm, {
    annotation,
    deviceChange: disk && diskGiB(disk) < wanted ? [growDisk(disk, wanted)] : [],
    extraConfig: optionValues({ [IMPORTED.sha256]: sha256 }),
    vAppConfigRemoved: imported?.get("config.vAppConfig") && true,
  });
  if (place.datacenter.standalone) return;
  const snapshot = { name: "base", description: "Linked clones start here.", memory: false, quiesce: false };
  await runTask(place, "take the snapshot", "CreateSnapshot_Task", vm.ref, snapshot);
}
