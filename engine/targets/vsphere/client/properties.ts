import type { Context } from "../../../contracts/events.js";
import { Fault, ignoring, isFault, persist, vsphereError } from "./faults.js";
import { typed, type Data } from "./schema.js";
import type { Session } from "./session.js";
import { XmlNode, type Ref } from "./xml.js";

const PAGE_SIZE = 500;

/** A session, as one operation uses it. */
export interface Vcenter {
  session: Session;
  context: Context;
}

/** An object whose children are its properties, each named by its path. One that is unset is absent. */
export class ManagedObject extends XmlNode {
  constructor(
    readonly self: Ref,
    properties: XmlNode[],
  ) {
    super(self.type, { children: properties });
  }
}

/** Property paths by type. */
export type Wanted = Record<string, string[]>;

/** Undefined if the object is gone. */
export async function read(vcenter: Vcenter, ref: Ref, paths: string[]): Promise<ManagedObject | undefined> {
  return (await readAll(vcenter, [ref], paths))[0];
}

/** Leaves out those that are gone. */
export async function readAll(vcenter: Vcenter, refs: Ref[], paths: string[]): Promise<ManagedObject[]> {
  if (refs.length === 0) return [];
  const wanted = Object.fromEntries(refs.map(({ type }) => [type, paths]));
  const objectSet = refs.map((obj) => ({ obj }));
  const outcome = await persist(vcenter.context, () =>
    retrieve(vcenter, wanted, objectSet).catch((error: unknown) => {
      if (isFault(error, "ManagedObjectNotFound")) return error;
      throw error;
    }),
  );
  if (!(outcome instanceof Fault)) return outcome;
  const others = refs.filter(({ id }) => id !== outcome.detail?.ref("obj")?.id);
  if (others.length < refs.length) return readAll(vcenter, others, paths);
  if (refs.length === 1) return [];
  throw outcome;
}

/** All objects of the wanted types below `container`: one call a page, and two more. */
export function list(vcenter: Vcenter, container: Ref, wanted: Wanted): Promise<ManagedObject[]> {
  const { session, context } = vcenter;
  // A view ends with its login, so after an expiry it is "not found", and the listing starts again.
  return persist(context, async () => {
    const args = { container, type: Object.keys(wanted), recursive: true };
    const created = await session.call(
      "CreateContainerView",
      await session.service("viewManager"),
      args,
      context.signal,
    );
    const view = created.ref("returnval")!;
    try {
      const selectSet = typed("TraversalSpec", { type: "ContainerView", path: "view" });
      return await retrieve(vcenter, wanted, [{ obj: view, skip: true, selectSet }]);
    } finally {
      await session.call("DestroyView", view, {}, context.signal).catch(ignoring("ManagedObjectNotFound"));
    }
  });
}

export function findChild({ session, context }: Vcenter, entity: Ref, name: string): Promise<Ref | undefined> {
  return persist(context, async () => {
    const index = await session.service("searchIndex");
    return (await session.call("FindChild", index, { entity, name }, context.signal)).ref("returnval");
  });
}

async function retrieve(
  { session, context }: Vcenter,
  wanted: Wanted,
  objectSet: Data<"ObjectSpec">[],
): Promise<ManagedObject[]> {
  const collector = await session.service("propertyCollector");
  const propSet = Object.entries(wanted).map(([type, pathSet]) => ({ type, pathSet }));
  const args = { specSet: { propSet, objectSet }, options: { maxObjects: PAGE_SIZE } };
  let page = await session.call("RetrievePropertiesEx", collector, args, context.signal);
  const objects: ManagedObject[] = [];
  for (;;) {
    objects.push(...(page.get("returnval")?.all("objects") ?? []).map(toObject));
    const token = page.text("returnval", "token");
    if (!token) return objects;
    page = await session.call("ContinueRetrievePropertiesEx", collector, { token }, context.signal).catch(lostPlace);
  }
}

function lostPlace(error: unknown): never {
  if (!isFault(error, "InvalidArgument", "InvalidProperty", "InvalidPropertyFault")) throw error;
  throw vsphereError("listing", "vCenter forgot a listing before its last page.", "Run the command again.", true);
}

function toObject(content: XmlNode): ManagedObject {
  const self = content.ref("obj")!;
  for (const missing of content.all("missingSet")) {
    // What the user may not read counts as unset. Any other failure must not pass for an empty object.
    const fault = Fault.localized(`read ${missing.text("path")} of ${self.id}`, missing.get("fault"));
    if (!["NoPermission", "ManagedObjectNotFound"].includes(fault.kind)) throw fault;
  }
  const properties = content.all("propSet").flatMap((entry) => entry.get("val")?.renamed(entry.text("name")) ?? []);
  return new ManagedObject(self, properties);
}
