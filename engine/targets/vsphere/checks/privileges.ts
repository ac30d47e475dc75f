import { ignoring, persist } from "../client/faults.js";
import type { Vcenter } from "../client/properties.js";
import type { Ref } from "../client/xml.js";
import type { Findings } from "../findings.js";
import type { Place, Privileges } from "../privileges.js";

const NOUNS: Record<Place, string> = {
  datacenter: "datacenter",
  cluster: "cluster",
  template: "template",
  folder: "folder",
  pool: "cluster or resource pool",
  datastore: "datastore",
  network: "network",
};

export type Places = Partial<Record<Place, { ref: Ref; name: string }>>;

/** Skips the places that could not be found. */
export async function checkPrivileges(
  vcenter: Vcenter,
  wanted: Privileges,
  places: Places,
  findings: Findings,
): Promise<void> {
  for (const [place, privId] of Object.entries(wanted) as [Place, string[]][]) {
    const object = places[place];
    if (!object) continue;
    const lacking = await lackingPrivileges(vcenter, object.ref, privId);
    if (lacking.length === 0) continue;
    findings.fail(
      "privileges",
      "target.user",
      `${vcenter.session.connection.user} lacks ${lacking.join(", ")} on the ${NOUNS[place]} "${object.name}".`,
      "Have that granted. `labwright plan --request` prints all that a lab needs, for the administrator.",
    );
  }
}

export async function lackingPrivileges({ session, context }: Vcenter, ref: Ref, privId: string[]): Promise<string[]> {
  const manager = await session.service("authorizationManager");
  const answer = await persist(context, () =>
    session.call(
      "HasPrivilegeOnEntities",
      manager,
      (sessionId) => ({ entity: [ref], sessionId, privId }),
      context.signal,
    ),
  ).catch(ignoring("NotSupported", "NotImplemented"));
  // A standalone host may not say. It then refuses the call itself, with the privilege's name.
  if (!answer) return [];
  const held = (answer.get("returnval")?.all("privAvailability") ?? []).filter((entry) => entry.flag("isGranted"));
  return privId.filter((id) => !held.some((entry) => entry.text("privId") === id));
}
