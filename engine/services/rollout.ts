// While a pod with the earlier settings runs, a gate would prove that one.
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { LabError } from "../contracts/error.js";
import { progress, type Context } from "../contracts/events.js";
import { excerpt, listOf } from "../contracts/phrases.js";
import { cannotPull, lacksImage, lookAtPods, pullRetrier, type Watched } from "../gates/pod-progress.js";
import { ProgressClock, waitOf } from "../host/progress-clock.js";
import { sideBySide } from "../host/side-by-side.js";
import type { KubernetesApi } from "../kubernetes/api.js";
import { secondsSince } from "../kubernetes/leases.js";
import { attempt, isFailure } from "../kubernetes/observation.js";
import { pathOf } from "../kubernetes/paths.js";
import { metadata, podSchema, type Pod } from "../kubernetes/pods.js";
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
export async function awaitRollouts(objects: KubeObject[], watched: Watched, context: Context): Promise<void> {
  const workloads = objects.filter(({ kind }) => ["Deployment", "DaemonSet"].includes(kind));
  await sideBySide(workloads, (workload) => awaitRollout(workload, watched, context));
}

async function awaitRollout(workload: KubeObject, watched: Watched, context: Context): Promise<void> {
  const { signal } = context;
  const { name } = workload.metadata;
  const clock = new ProgressClock(waitOf(watched.fleet.plan.gates));
  const retryPulls = pullRetrier(watched.api);
  const podsInRollout = async (): Promise<Pod[] | undefined> => {
    if (await isRolledOut(workload, watched.api, signal)) return undefined;
    const { pods, pulls } = await lookAtPods(watched, clock, signal, NAMESPACE);
    progress(context, [`replacing the pods of ${name}`, ...pulls].join("; "));
    const own = pods.filter(({ labels }) => labels["k8s-app"] === name);
    await retryPulls(own);
    return own;
  };
  for (;;) {
    const pods = await attempt(podsInRollout());
    if (pods === undefined) return;
    const lacking = isFailure(pods) ? [] : pods.filter(lacksImage);
    if (lacking.length > 0) throw stalled(name, "cannot finish", lacking.map(cannotPull));
    if (clock.leftSeconds <= 0)
      throw stalled(name, clock.overrun, isFailure(pods) ? [pods.error] : pods.flatMap(troubleOf));
    await sleep(LOOK_MS, undefined, { signal });
  }
}

async function isRolledOut(workload: KubeObject, api: KubernetesApi, signal: AbortSignal): Promise<boolean> {
  const { metadata, status } = await api.get(pathOf(workload), workloadSchema, signal);
  if (metadata.generation === 1) return true;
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
  return isUpdated && !isLeaving;
}

function troubleOf({ name, node, ready, leaving, reason, message }: Pod): string[] {
  if (ready && !leaving) return [];
  const why = reason ? ` (${excerpt(message ? `${reason}: ${message}` : reason)})` : "";
  return [`${name}${node ? ` on ${node}` : ""} ${leaving ? "does not end" : `is not ready${why}`}`];
}

function stalled(name: string, outcome: string, troubles: string[]): LabError {
  const seen = troubles.length > 0 ? `: ${listOf(troubles, "; ")}` : "";
  return new LabError({
    category: "install",
    code: "services.rollout",
    message: `The change to ${name} in ${NAMESPACE} ${outcome}${seen}`,
    fix: "Run `labwright doctor`, repair what it names, and run `labwright up` again.",
  });
}
