// vCenter lets only one folder have a name, so the folder `labwright-leases/ip-ADDRESS` is a lease on that address. A
// folder has no place for a mark, so the name of its child says who holds it. All of that is a stored format.
import { setTimeout as sleep } from "node:timers/promises";
import { progress } from "../../contracts/events.js";
import type { LabLabels } from "../../contracts/target.js";
import { ignoring, persist, vsphereError } from "./client/faults.js";
import type { Ref } from "./client/xml.js";
import { ensureChild, ensurePath, followPath, listFolders, removeIfEmpty } from "./inventory/folders.js";
import type { Entity } from "./inventory/lookup.js";
import type { Lab } from "./lab.js";

type Place = Omit<Lab, "mark">;

// It is never removed: that would take along a lease which someone has made since we last looked.
const SHELF = "labwright-leases";
const LEASE = /^ip-([\d.]+)$/;
const SIGNATURE = /^([0-9a-f]+) (\d{1,12}) (\S+)$/;
// Signing is the taker's next call.
const UNSIGNED_SECONDS = 20;

export interface Lease {
  address: string;
  folder: Entity;
  signature?: Ref;
  holder?: LabLabels;
}

export function leasesAmong(folders: Entity[]): Lease[] {
  const shelves = folders.filter(({ name }) => name === SHELF).map(({ ref }) => ref.id);
  const childOf = new Map(folders.map((folder) => [folder.parent?.id, folder]));
  return folders.flatMap((folder) => {
    const address = shelves.includes(folder.parent?.id ?? "") && LEASE.exec(folder.name)?.[1];
    if (!address) return [];
    const child = childOf.get(folder.ref.id);
    const [, labId, seconds, lab] = SIGNATURE.exec(child?.name ?? "") ?? [];
    if (!labId || !lab) return { address, folder };
    const expires = new Date(Number(seconds) * 1000).toISOString();
    return { address, folder, signature: child?.ref, holder: { labId, lab, owner: "", expires } };
  });
}

export async function listLeases(place: Place): Promise<Lease[]> {
  return leasesAmong(await listFolders(place, place.datacenter));
}

/** One by one, and backing out at the first that is held, so that labs of different sizes can share a range. */
export async function takeLeases(lab: Lab, addresses: string[]): Promise<boolean> {
  if (lab.datacenter.standalone) {
    const message = `${lab.settings.server} is a standalone ESXi host, which has no folders in which runs could lease addresses.`;
    throw vsphereError("esxi", message, "Use `labwright up` and `labwright destroy`, or name a vCenter.");
  }
  const shelf = await persist(lab.context, async () => {
    const path = followPath(await listFolders(lab, lab.datacenter), lab.datacenter.vmFolder, lab.settings.folder);
    return ensureChild(lab, await ensurePath(lab, path), SHELF);
  });
  for (const [index, address] of addresses.entries()) {
    if (await takeLease(lab, shelf, address)) continue;
    if (index > 0) await releaseLeases(lab);
    return false;
  }
  return true;
}

/** By reference, so that a slow caller cannot remove its successor's. */
export async function releaseLeases(lab: Lab): Promise<void> {
  for (const { folder, signature, holder } of await listLeases(lab))
    if (holder?.labId === lab.mark.labId) await removeIfEmpty(lab, folder, signature);
}

export async function breakAbandoned(place: Place): Promise<string[]> {
  const suspects = (await listLeases(place)).filter(({ holder }) => !holder);
  if (suspects.length === 0) return [];
  progress(place.context, `giving ${suspects.length} unsigned leases ${UNSIGNED_SECONDS} s`);
  await sleep(UNSIGNED_SECONDS * 1000, undefined, { signal: place.context.signal });
  const broken: string[] = [];
  for (const { address, folder } of suspects) if (await removeIfEmpty(place, folder)) broken.push(address);
  return broken;
}

async function takeLease(lab: Lab, shelf: Ref, address: string): Promise<boolean> {
  const { session, context, mark } = lab;
  context.signal.throwIfAborted();
  // An interruption between the two calls would leave a lease that no sweep knows for its own.
  const steady = { ...lab, context: { ...context, signal: AbortSignal.timeout(UNSIGNED_SECONDS * 1000) } };
  const created = await persist(steady.context, () =>
    session
      .call("CreateFolder", shelf, { name: `ip-${address}` }, steady.context.signal)
      .catch(ignoring("DuplicateName")),
  );
  if (!created) return false;
  const signature = [mark.labId, Math.ceil(Date.parse(mark.expires ?? "") / 1000), mark.lab].join(" ");
  // If it has gone, it was broken as abandoned.
  return Boolean(
    await ensureChild(steady, created.ref("returnval")!, signature).catch(ignoring("ManagedObjectNotFound")),
  );
}
