import { differenceBy } from "es-toolkit/array";
import { kubernetesOf } from "../catalogue.js";
import { LabError } from "../contracts/error.js";
import type { NodePlan, Plan } from "../contracts/plan.js";
import { chartsOf, releaseId } from "../plan/addons.js";
import { rancherObstacle } from "../plan/rancher.js";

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
  if (losesCluster) return [...nodes, `removes the ${old.cluster.kind} cluster`];
  const dropped = differenceBy(chartsOf(old), chartsOf(next), releaseId).map(
    ({ name }) => `uninstalls the chart ${name}`,
  );
  const container = old.addons?.rancher?.node;
  const moved = container && container !== next.addons?.rancher?.node ? [`removes Rancher from ${container}`] : [];
  return [...nodes, ...dropped, ...moved];
}

/** Why a lab that has been begun cannot follow the next plan, as a phrase that follows "cannot". */
export function obstacleBetween(old: Plan, next: Plan): string | undefined {
  if (old.cluster.kind === next.cluster.kind)
    return kubernetesOf(old.cluster.kind)?.obstacleBetween?.(old, next) ?? rancherObstacle(old, next);
  // Prepared nodes can take a cluster and lose it again, unless it brings its own system.
  const isSwap = (old.cluster.version && next.cluster.version) ?? old.media ?? next.media;
  return isSwap ? `go from ${old.cluster.kind} to ${next.cluster.kind}` : undefined;
}

/** Throws if a lab that has been begun cannot follow the next plan. */
export function refuseImpossibleChange(old: Plan, next: Plan): void {
  const refusal = { category: "input", subject: old.name } as const;
  if (next.name !== old.name || next.target.kind !== old.target.kind) {
    const message = `The lab ${old.name} runs on ${old.target.kind}, and cannot become ${next.name} on ${next.target.kind}.`;
    throw new LabError({
      ...refusal,
      code: "lab.cannot-move",
      message,
      fix: "Undo the edit, or destroy the lab first.",
    });
  }
  const obstacle = obstacleBetween(old, next);
  if (!obstacle) return;
  const fix =
    old.cluster.kind === next.cluster.kind
      ? "Undo the edit, or run `labwright recreate`, which deletes the lab's data."
      : `No cluster can be converted in place. Run \`labwright recreate\`, which deletes the lab's data. To keep that, undo the edit, bring up a second lab with ${next.cluster.kind} under another name, and move the workloads there.`;
  throw new LabError({
    ...refusal,
    code: "lab.cannot-change",
    message: `The lab ${old.name} cannot ${obstacle}.`,
    fix,
  });
}
