import { warn } from "../../../contracts/events.js";
import { lackingPrivileges } from "../checks/privileges.js";
import { persist } from "../client/faults.js";
import { Findings } from "../findings.js";
import type { Datastore } from "../inventory/datastore.js";
import type { Lab } from "../lab.js";
import { awaitNewVms } from "../machines/under-way.js";
import { listVms, type Vm } from "../machines/vm.js";
import { FILE_PRIVILEGES } from "../privileges.js";
import { eject } from "./drive.js";
import { datastorePath, deletePath, moveFile, uploadFile } from "./files.js";
import { findShelves, isoIn, isoOn, isosOn, newestIso, possibleDatastores, shelfOn, shelvesOn } from "./shelf.js";
import type { Iso } from "./shelf.js";

/** The one that new VMs boot. */
export async function findIso(lab: Lab): Promise<Iso | undefined> {
  return newestIso(await findShelves(lab, await listVms(lab)));
}

/** A file gets an ISO's name only once it is whole. An older one stays for as long as it is in a VM's drive. */
export async function putIso(lab: Lab, file: string, datastore: Datastore): Promise<void> {
  await awaitNewVms(lab);
  const vms = await listVms(lab);
  const shelves = await findShelves(lab, vms);
  const inDrives = vms.flatMap((vm) => isoIn(lab, vm) ?? []);
  const iso = isoOn(lab, datastore, Math.max(newestIso(shelves)?.number ?? 0, ...inDrives) + 1);
  const partial = { datastore, path: `${shelfOn(lab, datastore).path}/upload.partial` };
  await uploadFile(lab, file, partial);
  await persist(lab.context, async () => {
    if (newestIso(await shelvesOn(lab, [datastore]))?.number !== iso.number) await moveFile(lab, partial, iso);
  });
  for (const older of isosOn(shelves)) if (!inDrives.includes(older.number)) await deletePath(lab, older);
}

export async function removeIso(lab: Lab): Promise<void> {
  await awaitNewVms(lab);
  const shelves = await findShelves(lab, await listVms(lab));
  await persist(lab.context, async () => {
    for (const vm of await listVms(lab)) if (isoIn(lab, vm)) await eject(lab, vm);
  });
  for (const shelf of shelves) await deletePath(lab, shelf);
}

/** Looks only where the user could have uploaded, so a lab without an ISO needs neither privileges nor its datastore. */
export async function sweepIso(lab: Lab, destroyed: Vm[]): Promise<void> {
  const allowed: Datastore[] = [];
  for (const datastore of await possibleDatastores(lab, destroyed, new Findings())) {
    const lacking = await lackingPrivileges(lab, datastore.ref, FILE_PRIVILEGES);
    if (lacking.length === 0) allowed.push(datastore);
    else if (destroyed.some((vm) => isoIn(lab, vm) && vm.drive?.ref("backing", "datastore")?.id === datastore.ref.id)) {
      const directory = datastorePath(shelfOn(lab, datastore));
      warn(lab.context, `${directory} stays, because the user lacks ${lacking.join(", ")}. Its ISO holds secrets.`);
    }
  }
  for (const shelf of await shelvesOn(lab, allowed)) await deletePath(lab, shelf);
}
