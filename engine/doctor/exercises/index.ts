import { sample } from "es-toolkit";
import { closest } from "fastest-levenshtein";
import { loadDistro } from "../../catalogue.js";
import { LabError, messageOf, refusal } from "../../contracts/error.js";
import type { Context } from "../../contracts/events.js";
import { clusterNodes, nodesIn, type NodePlan, type Plan } from "../../contracts/plan.js";
import { apiServers, KubernetesApi } from "../../kubernetes/api.js";
import { readKubeconfig } from "../../kubernetes/kubeconfig.js";
import { withFleet } from "../../lab/fleet.js";
import type { InstalledLab } from "../../lab/lab.js";
import { inTurnOn } from "../../lab/turn.js";
import { dnsExercises } from "./dns.js";
import { etcdExercises } from "./etcd.js";
import type { Exercise, Stage } from "./exercise.js";
import { ingressExercises } from "./ingress.js";
import { controlPlaneExercises, workerExercises } from "./nodes.js";
import { overlayExercises } from "./overlay.js";
import { injectedInto, saveInjected, type Injected } from "./record.js";

export const EXERCISES: Exercise[] = [
  ...[...workerExercises, ...etcdExercises, ...controlPlaneExercises],
  ...[...overlayExercises, ...dnsExercises, ...ingressExercises],
];

/** Without an ID, one is drawn at random, and so is its node. Otherwise the node is by default the last that fits. */
export function inject(lab: InstalledLab, wish: { id?: string; node?: string }, context: Context): Promise<Injected> {
  return inTurnOn(lab.plan.name, context, () => injectNow(lab, wish, context));
}

async function injectNow(lab: InstalledLab, wish: { id?: string; node?: string }, context: Context): Promise<Injected> {
  const { plan } = lab;
  if (!(await loadDistro(plan.cluster.kind)).connect.layout.halt) {
    throw refusal(
      "fault.unfit",
      `There are no exercises for a cluster of ${plan.cluster.kind}.`,
      "Use a lab with `cluster: rke`.",
    );
  }
  const earlier = injectedInto(plan.name);
  const obstacle = (exercise: Exercise): string | undefined => {
    if (earlier.some(({ id }) => id === exercise.id)) return "is injected already";
    if (nodesIn(plan, exercise.on).length === 0) return `needs a node of the group ${exercise.on}`;
    const lacking = exercise.lacks?.(plan);
    if (lacking) return `needs ${lacking}`;
    const peers = exercise.on === "etcd" ? nodesIn(plan, "etcd") : clusterNodes(plan);
    return exercise.needsPeer && peers.length < 2 ? "needs a second node" : undefined;
  };
  const exercise = wish.id ? named(wish.id) : (sample(EXERCISES.filter((one) => !obstacle(one))) ?? named(""));
  if (obstacle(exercise)) {
    throw refusal(
      "fault.unfit",
      `The exercise ${exercise.id} ${obstacle(exercise)}.`,
      "Choose another, or run `labwright fault undo`.",
    );
  }
  const node = chooseNode(plan, exercise, wish);
  return onStage(lab, node, context, async (stage) => {
    const injected = { id: exercise.id, node: node.name, hidden: !wish.id, memo: await exercise.remember?.(stage) };
    saveInjected(plan.name, [...earlier, injected]);
    await exercise.inject(stage, injected.memo);
    return injected;
  });
}

/** Without an ID, all of them, the latest first. Each is forgotten only once it is undone. */
export function undo(lab: InstalledLab, id: string | undefined, context: Context): Promise<Injected[]> {
  return inTurnOn(lab.plan.name, context, () => undoNow(lab, id, context));
}

async function undoNow(lab: InstalledLab, id: string | undefined, context: Context): Promise<Injected[]> {
  const { name, nodes } = lab.plan;
  if (id) named(id);
  const chosen = injectedInto(name).filter((injected) => !id || injected.id === id);
  for (const injected of chosen.reverse()) {
    const node = nodes.find((found) => found.name === injected.node);
    if (node) await onStage(lab, node, context, (stage) => named(injected.id).undo(stage, injected.memo));
    saveInjected(
      name,
      injectedInto(name).filter((other) => other.id !== injected.id),
    );
  }
  return chosen;
}

export function named(id: string): Exercise {
  const found = EXERCISES.find((exercise) => exercise.id === id);
  if (found) return found;
  const near = closest(
    id,
    EXERCISES.map((exercise) => exercise.id),
  );
  throw refusal(
    "fault.unknown",
    `There is no exercise "${id}".`,
    `Did you mean ${near}? \`labwright fault list\` has them all.`,
  );
}

function chooseNode(plan: Plan, exercise: Exercise, wish: { id?: string; node?: string }): NodePlan {
  const fitting = nodesIn(plan, exercise.on);
  if (wish.node && (!wish.id || exercise.wholeCluster)) {
    throw refusal("fault.node", `${wish.id ?? "A random exercise"} takes no node.`, "Leave --node out.");
  }
  const node = wish.node ? fitting.find(({ name }) => name === wish.node) : wish.id ? fitting.at(-1) : sample(fitting);
  if (node) return node;
  throw refusal(
    "fault.node",
    `${exercise.id} cannot be made on ${wish.node}.`,
    `Choose ${fitting.map(({ name }) => name).join(" or ")}.`,
  );
}

async function onStage<T>(
  lab: InstalledLab,
  node: NodePlan,
  { signal }: Context,
  work: (stage: Stage) => Promise<T>,
): Promise<T> {
  const distro = await loadDistro(lab.plan.cluster.kind);
  return withFleet(lab, async (fleet) => {
    const api = new KubernetesApi(apiServers(fleet, readKubeconfig(lab.kubeconfig).credentials));
    try {
      return await work({ fleet, distro, api, node, signal });
    } catch (cause) {
      signal.throwIfAborted();
      const fix = "`labwright fault undo` takes back what was done, and `labwright doctor` says what else is wrong.";
      throw new LabError(
        { category: "infrastructure", code: "fault.failed", message: messageOf(cause), fix },
        { cause },
      );
    } finally {
      api.close();
    }
  });
}
