import { compact, sumBy, uniqBy } from "es-toolkit";
import { formatBytes } from "../../../workstation/capacity.js";
import type { Ref } from "../client/xml.js";
import { Findings } from "../findings.js";
import { readDatastores } from "../inventory/datastore.js";
import type { Lab } from "../lab.js";
import { vmsOf } from "../machines/snapshots.js";
import type { Vm } from "../machines/vm.js";
import { privilegesOf, USES } from "../privileges.js";
import { checkPrivileges } from "./privileges.js";
import { nearestFolder } from "./verify.js";

// A snapshot starts empty, and grows by all that its VM writes from then on. A full datastore halts every VM on it.
const ROOM_PER_VM = 4 * 2 ** 30;

/** Reads only. Throws unless the VMs can take a snapshot each, and go back to it. */
export async function checkSnapshots(lab: Lab, nodes: string[], withMemory = false): Promise<void> {
  const findings = new Findings();
  await checkPrivileges(
    lab,
    privilegesOf([...USES.checkpoints, ...(withMemory ? USES.memory : [])]),
    { folder: await nearestFolder(lab, findings) },
    findings,
  );
  const vms = await vmsOf(lab, nodes);
  const homeOf = ({ disk }: Vm): Ref | undefined => disk?.ref("backing", "datastore");
  const distinct = uniqBy(compact(vms.map(homeOf)), ({ id }) => id);
  for (const { ref, name, freeBytes } of await readDatastores(lab, distinct)) {
    const needed = sumBy(
      vms.filter((vm) => homeOf(vm)?.id === ref.id),
      // Once for the suspended VM, and once for its snapshot.
      ({ memoryMiB }) => ROOM_PER_VM + (withMemory ? 2 * memoryMiB * 2 ** 20 : 0),
    );
    if (freeBytes >= needed) continue;
    findings.fail(
      "capacity",
      "target.datastore",
      `The datastore "${name}" has ${formatBytes(freeBytes)} free, and a checkpoint needs ${formatBytes(needed)}.`,
      "Free some space there, or delete a checkpoint.",
    );
  }
  findings.throwIfFailed();
}
