import { warn } from "../../contracts/events.js";
import type { Login } from "../../contracts/host.js";
import { persist } from "./client/faults.js";
import type { Ref } from "./client/xml.js";
import type { VsphereSettings } from "./description.js";
import { ensureChild, ensurePath, followPath, listFolders, prunePath, removeIfEmpty } from "./inventory/folders.js";
import type { Entity } from "./inventory/lookup.js";
import type { Lab } from "./lab.js";
import { labFolderName } from "./machines/labels.js";

/** The lab's own folder, wherever it has been moved. */
export async function findLabFolder(lab: Lab): Promise<Ref | undefined> {
  if (lab.datacenter.standalone) return lab.datacenter.vmFolder;
  return ownFolders(lab, await listFolders(lab, lab.datacenter))[0]?.ref;
}

export function ensureLabFolder(lab: Lab): Promise<Ref> {
  if (lab.datacenter.standalone) return Promise.resolve(lab.datacenter.vmFolder);
  return persist(lab.context, async () => {
    const folders = await listFolders(lab, lab.datacenter);
    const [existing] = ownFolders(lab, folders);
    if (existing) return existing.ref;
    const parent = await ensurePath(lab, followPath(folders, lab.datacenter.vmFolder, lab.settings.folder));
    return ensureChild(lab, parent, labFolderName(lab.mark));
  });
}

export async function removeLabFolder(lab: Lab): Promise<void> {
  const folders = await listFolders(lab, lab.datacenter);
  for (const folder of ownFolders(lab, folders)) {
    if (await removeIfEmpty(lab, folder)) continue;
    warn(lab.context, `The folder ${folder.path.join("/")} stays, because it holds things that are not this lab's.`);
  }
  await prunePath(lab, folders, followPath(folders, lab.datacenter.vmFolder, lab.settings.folder).deepest);
}

export function bastionLogin({ bastion }: VsphereSettings): Login | undefined {
  if (!bastion) return undefined;
  const { address, keyFile, ...rest } = bastion;
  return { host: address, ...rest, ...(keyFile && { privateKey: { file: keyFile } }) };
}

function ownFolders({ mark }: Lab, folders: Entity[]): Entity[] {
  return folders.filter(({ name }) => name === labFolderName(mark));
}
