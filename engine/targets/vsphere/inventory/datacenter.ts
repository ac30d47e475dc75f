import { read, type Vcenter } from "../client/properties.js";
import type { Ref } from "../client/xml.js";
import { Findings } from "../findings.js";
import { listEntities, pick, withoutFolders } from "./lookup.js";

const FOLDERS = ["vmFolder", "hostFolder", "datastoreFolder", "networkFolder"] as const;

export type Datacenter = Record<(typeof FOLDERS)[number], Ref> & {
  ref: Ref;
  name: string;
  /** The names of its folders, and then its own. */
  path: string[];
  /** It is that of an ESXi host without a vCenter, which has no folders, templates, clones or tags. */
  standalone: boolean;
};

/** Throws if there is none, since nothing else can be looked up without it. */
export async function findDatacenter(vcenter: Vcenter, text: string | undefined): Promise<Datacenter> {
  const findings = new Findings();
  const all = await listEntities(vcenter, await vcenter.session.service("rootFolder"), ["Datacenter"]);
  const query = { setting: "datacenter", noun: "datacenter", text, where: `on ${vcenter.session.connection.server}` };
  const entity = pick(withoutFolders(all), query, findings);
  const properties = entity && (await read(vcenter, entity.ref, [...FOLDERS]));
  const folders = FOLDERS.map((folder) => [folder, properties?.ref(folder)] as const);
  if (entity && folders.some(([, ref]) => !ref)) {
    const message = `The user cannot see into the datacenter "${entity.name}".`;
    findings.fail("privileges", "target.user", message, "Have it given the Read-only role there, with propagation.");
  }
  findings.throwIfFailed();
  const standalone = await vcenter.session.isStandalone();
  return {
    ref: entity?.ref,
    name: entity?.name,
    path: entity?.path,
    standalone,
    ...Object.fromEntries(folders),
  } as Datacenter;
}
