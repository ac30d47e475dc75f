// Tells a cluster that is still coming up from one that stands still, by its pods and what its nodes pull.
import { clamp, uniq } from "es-toolkit";
import { delay } from "es-toolkit/promise";
import { excerpt, listOf } from "../contracts/phrases.js";
import { kubeNameOf } from "../contracts/plan.js";
import { describeDownload, lookAtDownload } from "../host/downloads.js";
import type { ProgressClock } from "../host/progress-clock.js";
import type { KubernetesApi } from "../kubernetes/api.js";
import { describePods, gatesNeeding, isOwnNamespace, type Pod, podSchema } from "../kubernetes/pods.js";
import type { Fleet } from "../lab/lab.js";
import type { ProbeWorkload } from "./probe/workload.js";
import type { Watcher } from "./runner.js";

export interface Watched {
  fleet: Fleet;
  api: KubernetesApi;
}

// Listing the pods of a large or slow cluster must stay a small part of its work.
const PAUSE = { leastMs: 3000, longestMs: 20_000, perLook: 5 };
const REPLACED_BY = ["DaemonSet", "ReplicaSet"];

/** Of one namespace, or of the cluster's own. Whatever has advanced is told to the clock. */
export async function lookAtPods(
  { fleet, api }: Watched,
  clock: ProgressClock,
  signal: AbortSignal,
  namespace?: string,
): Promise<{ pods: Pod[]; waiting: Pod[]; pulls: string[] }> {
  const { plan, hosts } = fleet;
  const { items, now } = await api.list(
    `/api/v1${namespace ? `/namespaces/${namespace}` : ""}/pods`,
    podSchema,
    signal,
  );
  const own = items.filter(({ metadata }) => namespace !== undefined || isOwnNamespace(plan, metadata.namespace));
  const names = new Map(plan.nodes.map(({ name }) => [kubeNameOf(plan, name), name]));
  const pods = await describePods(api, { items: own, now }, (name) => names.get(name) ?? "", signal);
  for (const pod of pods) clock.advance(stepOf(pod));

  const waiting = pods.filter(({ ready, leaving }) => !ready && !leaving);
  const pulling = waiting.filter(({ pull }) => pull?.state === "pulling");
  const pulls = uniq(pulling.flatMap(({ node }) => node || [])).map(async (node) => {
    const images = uniq(pulling.flatMap((pod) => (pod.node === node && pod.pull?.image) || []));
    const download = await lookAtDownload(hosts.get(node), clock, signal);
    return `${node} pulls ${listOf(images)}${download ? ` (${describeDownload(download)})` : ""}`;
  });
  return { pods, waiting, pulls: await Promise.all(pulls) };
}

/** For the gates' runner. With `retriesPulls`, a pod whose pull failed before this command is made to try again now. */
export function podWatcher(watched: Watched & { probe?: ProbeWorkload }, { retriesPulls = false } = {}): Watcher {
  const retryPulls = pullRetrier(watched.api);
  let lookMs = 0;
  return async (wait, signal) => {
    await delay(clamp(lookMs * PAUSE.perLook, PAUSE.leastMs, PAUSE.longestMs), { signal });
    const start = performance.now();
    await watched.probe?.renew(signal);
    const { waiting, pulls } = await lookAtPods(watched, wait.clock, signal);
    lookMs = performance.now() - start;
    const failed = waiting.filter(({ pull }) => pull && pull.state !== "pulling");
    wait.show([...pulls, ...failed.map(cannotPull)]);

    if (retriesPulls) await retryPulls(failed);
    for (const pod of failed.filter(lacksImage)) wait.giveUp(gatesNeeding(pod), cannotPull(pod));
  };
}

/** Deletes, once, each pod whose pull failed before this command: the kubelet would wait up to five minutes. */
export function pullRetrier(api: KubernetesApi): (pods: Pod[]) => Promise<void> {
  const retried = new Set<string>();
  return async (pods) => {
    for (const pod of pods.filter(failedEarlier)) {
      const path = `/api/v1/namespaces/${pod.namespace}/pods/${pod.name}`;
      if (!REPLACED_BY.includes(pod.controller ?? "") || retried.has(path)) continue;
      retried.add(path);
      await api.delete(path);
    }
  };
}

/** An older failure does not count, since the registry may have got the image by now. */
export function lacksImage(pod: Pod): boolean {
  return pod.pull?.state === "missing" && !failedEarlier(pod);
}

function failedEarlier({ pull }: Pod): boolean {
  return pull !== undefined && pull.state !== "pulling" && pull.ageSeconds > process.uptime();
}

/** A pod that replaces another has a new name, and is no further for it. */
function stepOf({ namespace, labels, node, ready, started, pull }: Pod): string {
  return JSON.stringify([namespace, labels, node, ready, started, pull?.image]);
}

export function cannotPull({ node, pull }: Pod): string {
  const why = pull?.state === "missing" ? "the registry does not have it" : pull?.message?.replace(/^.*": /, "");
  return `${node} cannot pull ${pull?.image} (${excerpt(why ?? "")})`;
}
