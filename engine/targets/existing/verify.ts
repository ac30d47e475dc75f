import { uniq, uniqBy } from "es-toolkit";
import { LabError } from "../../contracts/error.js";
import type { Context } from "../../contracts/events.js";
import type { Host, Machine } from "../../contracts/host.js";
import type { NodePlan } from "../../contracts/plan.js";
import { mustRun } from "../../host/commands.js";
import { withHosts } from "../../host/hosts.js";

/** Tries every node side by side, and reports all that are unfit in one error. */
export async function verifyNodes(nodes: NodePlan[], machines: Machine[], context: Context): Promise<void> {
  const outcomes = await withHosts(machines, (hosts) =>
    Promise.allSettled(nodes.map((node) => verifyNode(node, hosts.get(node.name), context))),
  );
  context.signal.throwIfAborted();
  const failures = outcomes
    .filter((outcome) => outcome.status === "rejected")
    .map(({ reason }: { reason: unknown }) => {
      if (reason instanceof LabError) return reason;
      throw reason;
    });
  // A bastion or a key file that is at fault fails every node in the same way.
  const causes = uniqBy(failures, (error) => (error.cause instanceof LabError ? error.cause : error).message);
  const [first, second] = causes;
  if (!first) return;
  if (!second) throw first;
  throw new LabError({
    category: "infrastructure",
    code: "existing.unusable",
    subject: uniq(failures.flatMap((error) => error.fields.subject ?? [])).join(", "),
    message: [`${failures.length} of ${nodes.length} hosts cannot be used:`, ...causes.map(listItem)].join("\n"),
    fix: uniq(causes.map((error) => error.fields.fix)).join("\n"),
  });
}

function listItem(error: LabError): string {
  return `- ${error.message}`;
}

async function verifyNode(
  { name, address, internalAddress }: NodePlan,
  host: Host,
  { signal }: Context,
): Promise<void> {
  // `address` may belong to a NAT device. An internal address cannot, because etcd binds it.
  if (internalAddress === address) return void (await mustRun(host, ["true"], { signal }));
  const interfaces = await mustRun(host, ["ip", "-o", "-4", "address", "show"], { signal });
  const addresses = [...interfaces.matchAll(/ inet ([\d.]+)/g)].map((match) => match[1]);
  if (addresses.includes(internalAddress)) return;
  throw new LabError({
    category: "infrastructure",
    code: "existing.internal-address",
    subject: name,
    message: `${name} does not have its internal address ${internalAddress}. It has ${addresses.join(", ")}.`,
    fix: "Set `internalAddress` to the node's address on the network that the nodes share.",
  });
}
