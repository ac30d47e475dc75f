import { maxBy } from "es-toolkit";
import { Fault, ignoring, isFault, persist, vsphereError } from "../client/faults.js";
import { escapeName, unescapeName } from "../client/names.js";
import { read, type Vcenter } from "../client/properties.js";
import { runTask } from "../client/tasks.js";
import type { Ref } from "../client/xml.js";
import type { Datacenter } from "./datacenter.js";
import { listEntities, type Entity } from "./lookup.js";

/** A folder has no place for a mark, so one that we make on the way to `target.folder` gets an empty child. */
const MADE_BY_US = "made-by-labwright";

/** How far a path exists. */
export interface FolderPath {
  deepest: Ref;
  /** The names of the folders that do not exist yet. */
  missing: string[];
}

export function listFolders(vcenter: Vcenter, datacenter: Datacenter): Promise<Entity[]> {
  return listEntities(vcenter, datacenter.vmFolder, []);
}

/** A slash separates folders, unless one exists that has it in its name. `%2f` is always part of a name. */
export function followPath(folders: Entity[], from: Ref, path = ""): FolderPath {
  const parts = path.split("/").filter(Boolean);
  const steps = parts.flatMap((_, last) => {
    const text = parts.slice(0, last + 1).join("/");
    const spellings = [text, unescapeName(text)].map((spelling) => spelling.normalize());
    const child = folders.find(({ parent, name }) => parent?.id === from.id && spellings.includes(name.normalize()));
    return child ? [{ child, taken: last + 1 }] : [];
  });
  const step = maxBy(steps, ({ taken }) => taken);
  if (!step) return { deepest: from, missing: parts.map(unescapeName) };
  return followPath(folders, step.child.ref, parts.slice(step.taken).join("/"));
}

export async function ensurePath(vcenter: Vcenter, { deepest, missing }: FolderPath): Promise<Ref> {
  let folder = deepest;
  for (const name of missing) {
    folder = await ensureChild(vcenter, folder, name);
    await ensureChild(vcenter, folder, MADE_BY_US);
  }
  return folder;
}

export async function ensureChild({ session, context }: Vcenter, parent: Ref, name: string): Promise<Ref> {
  const create = async (): Promise<Ref> => {
    try {
      return (await session.call("CreateFolder", parent, { name: escapeName(name) }, context.signal)).ref("returnval")!;
    } catch (error) {
      if (!isFault(error, "DuplicateName")) throw error;
      const existing = error.detail?.ref("object");
      if (existing?.type === "Folder") return existing;
      throw vsphereError("name-taken", `"${name}" exists, and is not a folder.`, "Set target.folder to another path.");
    }
  };
  // If the parent has gone, asking again cannot help: the caller must follow the path anew.
  const outcome = await persist(context, () =>
    create().catch((error: unknown) => {
      if (isFault(error, "ManagedObjectNotFound")) return error;
      throw error;
    }),
  );
  if (outcome instanceof Fault) throw outcome;
  return outcome;
}

/** Destroying a folder destroys every VM below it. Returns whether the folder is gone. */
export function removeIfEmpty(vcenter: Vcenter, folder: Entity, ignored?: Ref): Promise<boolean> {
  return persist(vcenter.context, async () => {
    const children = (await read(vcenter, folder.ref, ["childEntity"]))?.refs("childEntity");
    if (!children) return true;
    if (children.some(({ id }) => id !== ignored?.id)) return false;
    if (ignored && (await read(vcenter, ignored, ["childEntity"]))?.items("childEntity").length) return false;
    const removal = runTask(vcenter, `remove the folder ${folder.name}`, "Destroy_Task", folder.ref, {});
    await removal.catch(ignoring("ManagedObjectNotFound"));
    return true;
  });
}

/** Removes `folder` and its parents, as long as we made them and nothing else is left in them. */
export async function prunePath(vcenter: Vcenter, folders: Entity[], folder: Ref | undefined): Promise<void> {
  const entity = folders.find(({ ref }) => ref.id === folder?.id);
  const mark = folders.find(({ parent, name }) => parent?.id === folder?.id && name === MADE_BY_US);
  if (!entity || !mark) return;
  if (await removeIfEmpty(vcenter, entity, mark.ref)) await prunePath(vcenter, folders, entity.parent);
}
