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
}

/** Of a datastore cluster, the member with most room. */
export async function findDatastore(
  vcenter: Vcenter,
  datacenter: Datacenter,
  text: string,
  findings: Findings,
): Promise<Datastore | undefined> {
  const all = withoutFolders(await listEntities(vcenter, datacenter.datastoreFolder, ["Datastore"]));
  const entity = pick(all, { setting: "datastore", noun: "datastore", text, where: `in ${datacenter.name}` }, findings);
  if (!entity) return undefined;
  const members =
    entity.ref.type === "StoragePod" ? all.filter(({ parent }) => parent?.id === entity.ref.id) : [entity];
  const refs = members.map(({ ref }) => ref);
  const usable = (await readAll(vcenter, refs, ["name", "summary"]))
    .filter((store) => store.flag("summary", "accessible"))
    .filter((store) => ["", "normal"].includes(store.text("summary", "maintenanceMode")))
    .map((store) => ({
      ref: store.self,
      name: unescapeName(store.text("name")),
      freeBytes: store.number("summary", "freeSpace"),
    }));
  const message = `The datastore "${entity.name}" is inaccessible or in maintenance mode.`;
  return (
    maxBy(usable, (store) => store.freeBytes) ??
    findings.fail("capacity", "target.datastore", message, "Bring it back, or name another datastore.")
  );
}
