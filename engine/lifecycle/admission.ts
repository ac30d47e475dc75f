// Machines that were someone's before they were the lab's. A cluster on them that is not ours is never changed or wiped.
import { hasGivenMachines, loadDistro } from "../catalogue.js";
import { messageOf, outage } from "../contracts/error.js";
import { type Context, runTask, warn } from "../contracts/events.js";
import type { NodeLayout } from "../contracts/node-layout.js";
import { clusterNodes, type NodePlan } from "../contracts/plan.js";
import { staleCa } from "../doctor/causes/certificates.js";
import { examine } from "../doctor/diagnose.js";
import { readEvidence } from "../doctor/evidence/seen.js";
import { lookUntilSeen, refuseUnless } from "../doctor/preflight.js";
import { mustRun } from "../host/commands.js";
import { isGone } from "../lab/removal.js";
import { sideBySide } from "../host/side-by-side.js";
import { waitForHost } from "../host/wait.js";
import { withFleet } from "../lab/fleet.js";
import type { Lab } from "../lab/lab.js";

/** Throws, before the baseline changes them, if they are the wrong ones. `identity` is that of a cluster to adopt. */
export function requireAdmission(
  { plan, machines, identity }: Omit<Lab, "endpoints">,
  context: Context,
): Promise<void> {
  // A spare gets the baseline too, and only nodes with a role are examined.
  const nodes = plan.nodes.map((node): NodePlan => (node.roles.length > 0 ? node : { ...node, roles: ["worker"] }));
  const lab = { plan: { ...plan, nodes }, machines, endpoints: {}, awaitsBaseline: true, identity };
  return runTask(context, { phase: "preflight", title: "Check whose machines these are" }, async (context) => {
    // Those of a user's own program may still be booting.
    await withFleet(lab, ({ hosts }) => sideBySide(nodes, ({ name }) => waitForHost(hosts.get(name), context)));
    const diagnosis = await lookUntilSeen(lab, "admission", context);
    refuseUnless(diagnosis, "Preflight failed, so nothing was changed on the nodes.", context);
  });
}

/** Takes the lab's cluster off its nodes. A host may have been given another since, which stays. */
export async function removeCluster(lab: Lab, context: Context): Promise<void> {
  const distro = await loadDistro(lab.plan.cluster.kind);
  const nodes = hasGivenMachines(lab.plan)
    ? await stillOurs(withNodes(lab, await answering(lab, context)), distro.connect.layout, context)
    : lab.plan.nodes;
  await withFleet(withNodes(lab, nodes), (fleet) => distro.remove(fleet, context));
}

function answering(lab: Lab, context: Context): Promise<NodePlan[]> {
  return withFleet(lab, async ({ plan, hosts }) => {
    const tried = await sideBySide(clusterNodes(plan), async (node) => {
      try {
        await mustRun(hosts.get(node.name), ["true"], { signal: context.signal });
        return [node];
      } catch (error) {
        if (!isGone(error)) throw error;
        warn(context, `${node.name} may still hold its part of the cluster: ${messageOf(error)}`);
        return [];
      }
    });
    return tried.flat();
  });
}

async function stillOurs(lab: Lab, layout: NodeLayout, context: Context): Promise<NodePlan[]> {
  if (lab.plan.nodes.length === 0) return [];
  const evidence = await examine(lab, { purpose: "admission" }, context);
  // Not etcd's data without certificates, which is also what a removal of ours leaves when it is killed.
  const { found: foreign, blindSpots } = readEvidence(evidence, (seen) => [
    ...staleCa.find(seen, {}).flatMap(({ nodes = [] }) => nodes),
    ...seen.nodes
      .filter((node) => node.lines("traces").some((path) => layout.otherInstallers.includes(path)))
      .map(({ name }) => name),
  ]);
  const [unseen] = blindSpots;
  if (unseen)
    throw outage(
      "node.unseen",
      `Nothing was removed, since it could not be seen whose cluster ${unseen.node} holds: ${unseen.why}`,
      "Run the command again. On slow machines, `LABWRIGHT_PATIENCE=3` makes it wait three times as long.",
      unseen.node,
    );
  for (const name of new Set(foreign))
    warn(context, `${name} holds a cluster that is not this lab's, so it stays as it is.`);
  return lab.plan.nodes.filter(({ name }) => !foreign.includes(name));
}

function withNodes(lab: Lab, nodes: NodePlan[]): Lab {
  return { ...lab, plan: { ...lab.plan, nodes } };
}
