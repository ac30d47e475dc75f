// A note is the name of an empty folder in `labwright-notes`, since vCenter lets only one folder have a name.
import { ignoring, persist, vsphereError } from "./client/faults.js";
import { ensureChild, ensurePath, followPath, listFolders, removeIfEmpty } from "./inventory/folders.js";
import type { Entity } from "./inventory/lookup.js";
import type { Lab } from "./lab.js";

type Place = Omit<Lab, "mark">;

// It is never removed: that would take along a note which someone has added since we last looked.
const SHELF = "labwright-notes";

export async function noteFolders(place: Place): Promise<Entity[]> {
  const folders = await listFolders(place, place.datacenter);
  const { deepest, missing } = followPath(
    folders,
    place.datacenter.vmFolder,
    `${place.settings.folder ?? ""}/${SHELF}`,
  );
  return missing.length > 0 ? [] : folders.filter(({ parent }) => parent?.id === deepest.id);
}

export function addNote(place: Place, text: string): Promise<boolean> {
  const { session, context, datacenter, settings } = place;
  if (datacenter.standalone) {
    const message = `${settings.server} is a standalone ESXi host, which has no folders in which to keep a pool's notes.`;
    throw vsphereError("esxi", message, "Name a vCenter.");
  }
  return persist(context, async () => {
    const path = followPath(await listFolders(place, datacenter), datacenter.vmFolder, settings.folder);
    const shelf = await ensureChild(place, await ensurePath(place, path), SHELF);
    const creating = session.call("CreateFolder", shelf, { name: text }, context.signal);
    return Boolean(await creating.catch(ignoring("DuplicateName")));
  });
}

export async function removeNote(place: Place, text: string): Promise<void> {
  for (const folder of await noteFolders(place)) if (folder.name === text) await removeIfEmpty(place, folder);
}
