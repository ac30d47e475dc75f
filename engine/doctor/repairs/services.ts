import { readEvidence } from "../evidence/seen.js";
import { runScript } from "../../host/commands.js";
import type { Case, Repair } from "./repair.js";

/** One that does not exist needs the installer, and one that crashes is being started all the time. */
export function serviceRepairs({ evidence, distro }: Case): Repair[] {
  return readEvidence(evidence, ({ nodes }) =>
    nodes.flatMap((node): Repair[] =>
      node.services
        .filter(({ state }) => state !== undefined && !["running", "restarting"].includes(state))
        .map(({ name, state }) => ({
          id: "service",
          nodes: [node.name],
          title: `Start ${name} on ${node.name}`,
          details: [`it is ${state}`],
          async apply({ hosts }, { signal }) {
            await runScript(hosts.get(node.name), distro.connect.layout.start(name), [], { signal });
          },
        })),
    ),
  ).found;
}
