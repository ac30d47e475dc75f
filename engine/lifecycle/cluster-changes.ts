// What an installed cluster must not be asked to do. A lab whose install never finished may still change in any way.
import { compare } from "compare-versions";
import { hasGivenMachines, kubernetesOf, loadDistro } from "../catalogue.js";
import { refusal } from "../contracts/error.js";
import type { Context } from "../contracts/events.js";
import {
  clusterNodes,
  installsCluster,
  minorOf,
  type NodeGroup,
  type NodePlan,
  nodesIn,
  type Plan,
} from "../contracts/plan.js";
import { observeEtcd } from "../gates/cluster/etcd-members.js";
import { isFailure } from "../kubernetes/observation.js";
import { withFleet } from "../lab/fleet.js";
import type { Lab } from "../lab/lab.js";

const RECREATE = "run `labwright recreate`, which deletes the lab's data";

/** Needs no node, so a preview can tell. */
export function refuseUnsafeChange(installed: Plan, next: Plan): void {
  if (!staysInstalled(installed, next)) return;
  const obstacle =
    versionObstacle(installed, next) ??
    settingsObstacle(installed, next) ??
    membersObstacle(installed, next) ??
    addressObstacle(installed, next);
  if (!obstacle) return;
  const message = `The lab ${installed.name} cannot ${obstacle.phrase}.`;
  throw refusal("lab.cannot-change", message, obstacle.fix, installed.name);
}

/** Throws if etcd loses members, and most of those that stay are not in working order. */
export async function requireQuorumAfter(lab: Lab, next: Plan, { signal }: Context): Promise<void> {
  const [members, nodes] = [nodesIn(lab.plan, "etcd"), staying(lab.plan, next, "etcd")];
  if (!staysInstalled(lab.plan, next) || nodes.length === members.length) return;
  const { etcd } = (await loadDistro(lab.plan.cluster.kind)).connect;
  const seen = await withFleet({ ...lab, plan: { ...lab.plan, nodes } }, (fleet) => observeEtcd(fleet, etcd, signal));
  signal.throwIfAborted();
  const down = seen.filter(({ view }) => isFailure(view) || !view.leader).map(({ node }) => node);
  if (nodes.length - down.length > nodes.length / 2) return;
  throw refusal(
    "lab.would-lose-quorum",
    `Without ${listNames(members.filter((node) => !nodes.includes(node)))}, etcd would have no quorum: it does not work on ${down.join(", ")}, which ${down.length === 1 ? "stays" : "stay"}.`,
    "Undo the edit, and repair that first: `labwright doctor` names the cause. Or remove the nodes that are down instead.",
    down.join(", "),
  );
}

interface Obstacle {
  /** It follows "cannot". */
  phrase: string;
  fix: string;
}

function staysInstalled(installed: Plan, next: Plan): boolean {
  return installsCluster(next) && installed.cluster.kind === next.cluster.kind;
}

function versionObstacle({ cluster: old }: Plan, { cluster: next }: Plan): Obstacle | undefined {
  const [from = "", to = ""] = [old.version, next.version];
  if (compare(to, from, "<"))
    return {
      phrase: `go back from Kubernetes ${from} to ${to}`,
      fix: `Undo the edit. To have ${to} again, \`labwright reset\` to a checkpoint from before the upgrade, or ${RECREATE}.`,
    };
  if (minorOf(to) - minorOf(from) <= 1) return undefined;
  return {
    phrase: `skip a minor version, from Kubernetes ${from} to ${to}`,
    fix: `Upgrade to "1.${minorOf(from) + 1}" first, or ${RECREATE}.`,
  };
}

function settingsObstacle(installed: Plan, next: Plan): Obstacle | undefined {
  const phrase = kubernetesOf(installed.cluster.kind)?.obstacleOnceInstalled?.(installed, next);
  return phrase === undefined ? undefined : { phrase, fix: `Undo the edit, or ${RECREATE}.` };
}

function membersObstacle(installed: Plan, next: Plan): Obstacle | undefined {
  const fix = `Keep one of them until the new nodes have joined, and remove it with a second \`labwright up\`. Or ${RECREATE}.`;
  if (staying(installed, next, "etcd").length === 0)
    return { phrase: `lose all of its etcd members at once: ${listNames(nodesIn(installed, "etcd"))}`, fix };
  const shrinks = clusterNodes(installed).some(({ name }) => !clusterNodes(next).some((node) => node.name === name));
  if (!shrinks || staying(installed, next, "controlplane").length > 0) return undefined;
  return { phrase: `lose its whole control plane at once: ${listNames(nodesIn(installed, "controlplane"))}`, fix };
}

/** New machines are made before old ones go. */
function addressObstacle(installed: Plan, next: Plan): Obstacle | undefined {
  if (hasGivenMachines(next)) return undefined;
  for (const old of installed.nodes.filter(({ name }) => !next.nodes.some((node) => node.name === name))) {
    const heir = next.nodes.find(({ address }) => address === old.address);
    if (!heir) continue;
    return {
      phrase: `give ${heir.name} the address ${old.address} while ${old.name} still has it`,
      fix: `Remove ${old.name} with one \`labwright up\` and add ${heir.name} with the next, or give ${heir.name} another address.`,
    };
  }
  return undefined;
}

function staying(installed: Plan, next: Plan, group: NodeGroup): NodePlan[] {
  return nodesIn(installed, group).filter(({ name, kubernetesName }) =>
    nodesIn(next, group).some((node) => node.name === name && node.kubernetesName === kubernetesName),
  );
}

function listNames(nodes: NodePlan[]): string {
  return nodes.map(({ name }) => name).join(", ");
}
