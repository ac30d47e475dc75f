// While a pod with the earlier settings runs, a gate would prove that one.
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { LabError } from "../contracts/error.js";
import { progress, type Context } from "../contracts/events.js";
import { excerpt, listOf } from "../contracts/phrases.js";
import { kubeNameOf, type Plan } from "../contracts/plan.js";
import { ProgressClock, waitOf } from "../host/progress-clock.js";
import type { KubernetesApi } from "../kubernetes/api.js";
import { secondsSince } from "../kubernetes/leases.js";
import { attempt, isFailure } from "../kubernetes/observation.js";
import { pathOf } from "../kubernetes/paths.js";
import { describePods, metadata, podSchema, type Pod } from "../kubernetes/pods.js";
import { NAMESPACE, type KubeObject } from "./parts.js";

const LOOK_MS = 500;
// A deleted pod stays listed for as long as its node is down. The gates name that node.
const LEAVING_SECONDS = 15;

const tally = z.number().default(0);
const workloadSchema = z.object({
  metadata,
  status: z.object({
    observedGeneration: tally,
    replicas: tally,
    updatedReplicas: tally,
    currentNumberScheduled: tally,
    updatedNumberScheduled: tally,
  }),
});

/** Returns once no workload among the objects has a pod with earlier settings. */
export async function awaitRollouts(
  objects: KubeObject[],
  plan: Plan,
  api: KubernetesApi,
  context: Context,
): Promise<void> {
  const { signal } = context;
  for (const workload of objects.filter(({ kind }) => ["Deployment", "DaemonSet"].includes(kind))) {
    const { name } = workload.metadata;
    const clock = new ProgressClock(waitOf(plan.gates));
    for (;;) {
      const pods = await attempt(podsInRollout(workload, plan, api, signal));
      if (pods === undefined) break;
      progress(context, `replacing the pods of ${name}`);
      for (const pod of isFailure(pods) ? [] : pods)
        clock.advance(pod.pull?.state === "pulling" ? undefined : `${pod.name} ${pod.ready}`);
      if (clock.leftSeconds <= 0) throw stalled(name, clock, isFailure(pods) ? [pods.error] : pods.flatMap(troubleOf));
      await sleep(LOOK_MS, undefined, { signal });
    }
  }
}

/** Undefined if the rollout is over. */
async function podsInRollout(
  workload: KubeObject,
  plan: Plan,
  api: KubernetesApi,
  signal: AbortSignal,
): Promise<Pod[] | undefined> {
  const { metadata, status } = await api.get(pathOf(workload), workloadSchema, signal);
  if (metadata.generation === 1) return undefined;
  const path = `/api/v1/namespaces/${NAMESPACE}/pods?labelSelector=k8s-app%3D${metadata.name}`;
  const listing = await api.list(path, podSchema, signal);
  // A Deployment does not count a pod that is leaving, though it still runs.
  const isLeaving = listing.items.some(
    (pod) => (secondsSince(pod.metadata.deletionTimestamp, listing.now) ?? Infinity) < LEAVING_SECONDS,
  );
  const isUpdated =
    status.observedGeneration >= metadata.generation &&
    status.updatedReplicas >= status.replicas &&
    status.updatedNumberScheduled >= status.currentNumberScheduled;
  if (isUpdated && !isLeaving) return undefined;
  const nodeOf = (node: string): string => plan.nodes.find(({ name }) => kubeNameOf(plan, name) === node)?.name ?? node;
  return describePods(api, listing, nodeOf, signal);
}

function troubleOf({ name, node, ready, leaving, reason, message }: Pod): string[] {
  if (ready && !leaving) return [];
  const why = reason ? ` (${excerpt(message ? `${reason}: ${message}` : reason)})` : "";
  return [`${name}${node ? ` on ${node}` : ""} ${leaving ? "does not end" : `is not ready${why}`}`];
}

function stalled(name: string, clock: ProgressClock, troubles: string[]): LabError {
  const seen = troubles.length > 0 ? `: ${listOf(troubles, "; ")}` : "";
  return new LabError({
    category: "install",
    code: "services.rollout",
    message: `The change to ${name} in ${NAMESPACE} ${clock.overrun}${seen}`,
    fix: "Run `labwright doctor`, repair what it names, and run `labwright up` again.",
  });
}
