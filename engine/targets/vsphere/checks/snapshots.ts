import { uniqBy } from "es-toolkit";
import { formatBytes } from "../../../workstation/capacity.js";
import { Findings } from "../findings.js";
import { readDatastores } from "../inventory/datastore.js";
import type { Lab } from "../lab.js";
import { vmsOf } from "../machines/snapshots.js";
import { privilegesOf, USES } from "../privileges.js";
import { checkPrivileges } from "./privileges.js";
import { nearestFolder } from "./verify.js";

// A snapshot starts empty, and grows by all that its VM writes from then on. A full datastore halts every VM on it.
const ROOM_PER_VM = 4 * 2 ** 30;

/** Reads only. Throws unless the VMs can take a snapshot each, and go back to it. */
export async function checkSnapshots(lab: Lab, nodes: string[]): Promise<void> {
  const findings = new Findings();
  await checkPrivileges(lab, privilegesOf(USES.checkpoints), { folder: await nearestFolder(lab, findings) }, findings);
  const homes = (await vmsOf(lab, nodes)).flatMap(({ disk }) => disk?.ref("backing", "datastore") ?? []);
  const distinct = uniqBy(homes, ({ id }) => id);
  for (const { ref, name, freeBytes } of await readDatastores(lab, distinct)) {
    const needed = homes.filter(({ id }) => id === ref.id).length * ROOM_PER_VM;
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
