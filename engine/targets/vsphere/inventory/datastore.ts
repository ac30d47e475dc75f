import { maxBy } from "es-toolkit";
import { unescapeName } from "../client/names.js";
import { readAll, type Vcenter } from "../client/properties.js";
import type { Ref } from "../client/xml.js";
import type { Findings } from "../findings.js";
import type { Datacenter } from "./datacenter.js";
import { listEntities, pick, withoutFolders } from "./lookup.js";

export interface Datastore {
  ref: Ref;
  name: string;
  freeBytes: number;
  inMaintenance: boolean;
  /** What lists its files. */
  browser: Ref;
}

/** Of a datastore cluster, the member with most room. */
export async function findDatastore(
  vcenter: Vcenter,
  datacenter: Datacenter,
  text: string,
  findings: Findings,
): Promise<Datastore | undefined> {
  const members = await findMembers(vcenter, datacenter, text, findings);
  if (!members) return undefined;
  const usable = members.filter((store) => !store.inMaintenance);
  return maxBy(usable, (store) => store.freeBytes) ?? unusable(text, findings);
}

/** The datastore that the text names, or the accessible members of a datastore cluster. */
export async function findMembers(
  vcenter: Vcenter,
  datacenter: Datacenter,
  text: string,
  findings: Findings,
): Promise<Datastore[] | undefined> {
  const all = withoutFolders(await listEntities(vcenter, datacenter.datastoreFolder, ["Datastore"]));
  const entity = pick(all, { setting: "datastore", noun: "datastore", text, where: `in ${datacenter.name}` }, findings);
  if (!entity) return undefined;
  const members =
    entity.ref.type === "StoragePod" ? all.filter(({ parent }) => parent?.id === entity.ref.id) : [entity];
  const refs = members.map(({ ref }) => ref);
  const accessible = await readDatastores(vcenter, refs);
  return accessible.length > 0 ? accessible : unusable(text, findings);
}

/** Leaves out those that are gone or inaccessible. */
export async function readDatastores(vcenter: Vcenter, refs: Ref[]): Promise<Datastore[]> {
  return (await readAll(vcenter, refs, ["name", "summary", "browser"]))
    .filter((store) => store.flag("summary", "accessible"))
    .map((store) => ({
      ref: store.self,
      name: unescapeName(store.text("name")),
      freeBytes: store.number("summary", "freeSpace"),
      inMaintenance: !["", "normal"].includes(store.text("summary", "maintenanceMode")),
      browser: store.ref("browser")!,
    }));
}

function unusable(name: string, findings: Findings): undefined {
  const message = `The datastore "${name}" is inaccessible or in maintenance mode.`;
  return findings.fail("capacity", "target.datastore", message, "Bring it back, or name another datastore.");
}
