// What an edit of the lab file destroys, and which edits no lab can follow.
import { differenceBy } from "es-toolkit/array";
import { chartsOf, releaseId } from "../addons/plan/index.js";
import { rancherObstacle } from "../addons/plan/rancher.js";
import { describeTarget, kubernetesOf } from "../catalogue.js";
import { refusal } from "../contracts/error.js";
import { installsCluster, kubeNameOf, type NodePlan, type Plan } from "../contracts/plan.js";
import type { MachineRequest } from "../contracts/target.js";
import { readCheckpoints } from "./checkpoints/records.js";

type MachineSettings = Pick<MachineRequest, "node" | "os" | "network">;

/** A guest takes its system and addresses at first boot only. The question, the preview and the provider all ask here. */
export function needsNewMachine(target: Plan["target"], old: MachineSettings, next: MachineSettings): boolean {
  if (old.os !== next.os || old.node.address !== next.node.address || old.node.mac !== next.node.mac) return true;
  return (describeTarget({ target })?.firstBootNetwork ?? []).some((key) => old.network[key] !== next.network[key]);
}

/** Those that stay, and need one. */
export function movedNodes(old: Plan, next: Plan): NodePlan[] {
  const nextNodes = new Map(next.nodes.map((node) => [node.name, node]));
  return old.nodes.filter((node) => {
    const kept = nextNodes.get(node.name);
    return kept && needsNewMachine(old.target, { ...old, node }, { ...next, node: kept });
  });
}

/** What going from one plan to the next would delete, a phrase each. */
export function lossesBetween(old: Plan, next: Plan): string[] {
  const losesCluster = installsCluster(old) && (old.cluster.kind !== next.cluster.kind || !installsCluster(next));
  const inCluster = losesCluster
    ? [`removes the ${old.cluster.kind} cluster`]
    : differenceBy(chartsOf(old), chartsOf(next), releaseId).map(({ name }) => `uninstalls the chart ${name}`);
  const container = old.addons?.rancher?.node;
  const [registered, stillRegistered] = [old, next].map(registrationOf);
  return [
    ...nodeLosses(old, next),
    ...inCluster,
    ...(container && container !== next.addons?.rancher?.node ? [`removes Rancher from ${container}`] : []),
    ...(registered && registered !== stillRegistered ? [`deletes ${registered}`] : []),
  ];
}

function nodeLosses(old: Plan, next: Plan): string[] {
  const nextNodes = new Map(next.nodes.map((node) => [node.name, node]));
  const moved = new Set(movedNodes(old, next));
  return old.nodes.flatMap((node) => {
    const kept = nextNodes.get(node.name);
    if (!kept) return `removes ${node.name}`;
    if (moved.has(node)) return `rebuilds ${node.name}`;
    if (!installsCluster(old) || node.roles.length === 0) return [];
    if (kept.roles.length === 0) return `takes ${node.name} out of the cluster`;
    if (kept.kubernetesName === node.kubernetesName) return [];
    return `takes ${node.name} out of the cluster, to join again as ${kubeNameOf(next, node.name)}`;
  });
}

function registrationOf({ addons }: Plan): string | undefined {
  const wish = addons?.register;
  return wish && `the cluster ${wish.name} in the Rancher ${"lab" in wish ? `of ${wish.lab}` : `at ${wish.url}`}`;
}

/** The same, as a sentence. Undefined if nothing is lost. */
export function describeLosses(old: Plan, next: Plan): string | undefined {
  const losses = lossesBetween(old, next);
  if (losses.length === 0) return undefined;
  const isGone = ({ name }: NodePlan): boolean => !next.nodes.some((node) => node.name === name);
  const lostMachines = [
    ...movedNodes(old, next),
    ...(describeTarget(old)?.keepsCheckpoints ? [] : old.nodes.filter(isGone)),
  ];
  const checkpoints = readCheckpoints(old.name)
    .filter(({ instances }) => lostMachines.some(({ name }) => name in instances))
    .map(({ name }) => name);
  const also =
    checkpoints.length > 0
      ? ` So ${checkpoints.length === 1 ? "is the checkpoint" : "are the checkpoints"} ${checkpoints.join(", ")}.`
      : "";
  return `This change ${losses.join(", ")}. The data there is lost.${also}`;
}

/** Why a lab that has been begun cannot follow the next plan, as a phrase that follows "cannot". */
export function obstacleBetween(old: Plan, next: Plan): string | undefined {
  if (String(old.upstream) !== String(next.upstream)) return "change its upstream providers";
  if ((old.target.images ?? "bundled") !== (next.target.images ?? "bundled")) return "change target.images";
  const shrunk = old.nodes.find((node) => losesDisk(node, next) && !movedNodes(old, next).includes(node));
  if (shrunk) return `remove or shrink a disk of ${shrunk.name}`;
  if (old.cluster.kind === next.cluster.kind)
    return kubernetesOf(old.cluster.kind)?.obstacleBetween?.(old, next) ?? rancherObstacle(old, next);
  // Prepared nodes can take a cluster and lose it again, unless it brings its own system.
  const isSwap = (old.cluster.version && next.cluster.version) ?? old.media ?? next.media;
  return isSwap ? `go from ${old.cluster.kind} to ${next.cluster.kind}` : undefined;
}

function losesDisk({ name, disksGiB = [] }: NodePlan, next: Plan): boolean {
  const kept = disksGiB.length > 0 ? next.nodes.find((node) => node.name === name) : undefined;
  return kept !== undefined && disksGiB.some((size, index) => (kept.disksGiB?.[index] ?? 0) < size);
}

/** Throws if a lab that has been begun cannot follow the next plan. */
export function refuseImpossibleChange(old: Plan, next: Plan): void {
  if (next.name !== old.name || next.target.kind !== old.target.kind) {
    const message = `The lab ${old.name} runs on ${old.target.kind}, and cannot become ${next.name} on ${next.target.kind}.`;
    throw refusal("lab.cannot-move", message, "Undo the edit, or destroy the lab first.", old.name);
  }
  const obstacle = obstacleBetween(old, next);
  if (!obstacle) return;
  const fix =
    old.cluster.kind === next.cluster.kind
      ? "Undo the edit, or run `labwright recreate`, which deletes the lab's data."
      : `No cluster can be converted in place. Run \`labwright recreate\`, which deletes the lab's data. To keep that, undo the edit, bring up a second lab with ${next.cluster.kind} under another name, and move the workloads there.`;
  throw refusal("lab.cannot-change", `The lab ${old.name} cannot ${obstacle}.`, fix, old.name);
}
