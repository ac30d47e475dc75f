import { kubernetesOf } from "../catalogue.js";
import type { NodePlan, Plan } from "../contracts/plan.js";

/** A guest takes its system and addresses at first boot only. */
export function needsNewMachine(old: { node: NodePlan; os: string }, next: { node: NodePlan; os: string }): boolean {
  return old.os !== next.os || old.node.address !== next.node.address || old.node.mac !== next.node.mac;
}

/** What going from one plan to the next would delete, a phrase each. */
export function lossesBetween(old: Plan, next: Plan): string[] {
  const nextNodes = new Map(next.nodes.map((node) => [node.name, node]));
  const nodes = old.nodes.flatMap((node) => {
    const kept = nextNodes.get(node.name);
    if (!kept) return [`removes ${node.name}`];
    return needsNewMachine({ node, os: old.os }, { node: kept, os: next.os }) ? [`rebuilds ${node.name}`] : [];
  });
  const losesCluster = old.cluster.version !== undefined && old.cluster.kind !== next.cluster.kind;
  return losesCluster ? [...nodes, `removes the ${old.cluster.kind} cluster`] : nodes;
}

/** Why a lab that has been begun cannot follow the next plan, as a phrase that follows "cannot". */
export function obstacleBetween(old: Plan, next: Plan): string | undefined {
  if (old.cluster.kind === next.cluster.kind) return kubernetesOf(old.cluster.kind)?.obstacleBetween?.(old, next);
  // Prepared nodes can take a cluster and lose it again, unless it brings its own system.
  const isSwap = (old.cluster.version && next.cluster.version) ?? old.media ?? next.media;
  return isSwap ? `go from ${old.cluster.kind} to ${next.cluster.kind}` : undefined;
}
