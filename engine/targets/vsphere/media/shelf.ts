import { maxBy, uniqBy } from "es-toolkit";
import { Findings } from "../findings.js";
import { findMembers, readDatastores, type Datastore } from "../inventory/datastore.js";
import type { Lab } from "../lab.js";
import { labFolderName } from "../machines/labels.js";
import type { Vm } from "../machines/vm.js";
import { listFiles, type Location } from "./files.js";

/** Each upload gets the next number, so that it never overwrites a file that a VM is reading. */
export interface Iso extends Location {
  number: number;
}

/** The lab's directory on one datastore. */
export interface Shelf extends Location {
  isos: Iso[];
}

export function shelfOn({ mark }: Lab, datastore: Datastore): Location {
  return { datastore, path: `${labFolderName(mark)}-iso` };
}

export function isoOn(lab: Lab, datastore: Datastore, number: number): Iso {
  return { datastore, number, path: `${shelfOn(lab, datastore).path}/${labFolderName(lab.mark)}-${number}.iso` };
}

/** Undefined for a file that is not this lab's ISO. Only the last part counts, since vSAN renames directories. */
export function isoNumber({ mark }: Lab, path: string): number | undefined {
  const [, folder, number] = /([^/]+)-(\d+)\.iso$/.exec(path) ?? [];
  return folder === labFolderName(mark) ? Number(number) : undefined;
}

/** The number of the lab's ISO that is in the VM's drive, if one is. */
export function isoIn(lab: Lab, { drive }: Vm): number | undefined {
  return isoNumber(lab, drive?.text("backing", "fileName") ?? "");
}

/** Any member of a datastore cluster may have had most room, and the lab file may name another datastore by now. */
export async function possibleDatastores(lab: Lab, vms: Vm[], findings: Findings): Promise<Datastore[]> {
  const members = await findMembers(lab, lab.datacenter, lab.settings.datastore, findings);
  const inUse = vms.filter((vm) => isoIn(lab, vm)).flatMap(({ drive }) => drive?.ref("backing", "datastore") ?? []);
  const others = await readDatastores(
    lab,
    uniqBy(inUse, ({ id }) => id),
  );
  return uniqBy([...(members ?? []), ...others], ({ ref }) => ref.id);
}

export async function findShelves(lab: Lab, vms: Vm[]): Promise<Shelf[]> {
  const findings = new Findings();
  const datastores = await possibleDatastores(lab, vms, findings);
  findings.throwIfFailed();
  return shelvesOn(lab, datastores);
}

export async function shelvesOn(lab: Lab, datastores: Datastore[]): Promise<Shelf[]> {
  const shelves: Shelf[] = [];
  for (const datastore of datastores) {
    const directory = shelfOn(lab, datastore);
    const numbers = (await listFiles(lab, directory))?.flatMap(({ path }) => isoNumber(lab, path) ?? []);
    if (numbers) shelves.push({ ...directory, isos: numbers.map((number) => isoOn(lab, datastore, number)) });
  }
  return shelves;
}

export function isosOn(shelves: Shelf[]): Iso[] {
  return shelves.flatMap(({ isos }) => isos);
}

export function newestIso(shelves: Shelf[]): Iso | undefined {
  return maxBy(isosOn(shelves), ({ number }) => number);
}
