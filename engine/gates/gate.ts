import type { Check, CheckResult } from "../contracts/check.js";
import type { Context } from "../contracts/events.js";
import type { Wait } from "../host/progress-clock.js";
import type { KubernetesApi } from "../kubernetes/api.js";
import type { EtcdAccess } from "../kubernetes/etcd.js";
import type { ApiAccess } from "../kubernetes/kubeconfig.js";
import type { Fleet, Lab } from "../lab/lab.js";
import type { ProbeRoute } from "./probe/manifests.js";
import type { ProbeNamespace } from "./probe/namespace.js";
import type { RunningPod } from "./probe/pod-status.js";
import type { ProbeWorkload } from "./probe/workload.js";

/** What the gates observe through. */
export interface World {
  fleet: Fleet;
  etcd: EtcdAccess;
  access: ApiAccess;
  api: KubernetesApi;
  probe: ProbeWorkload;
  namespace: ProbeNamespace;
}

export interface Gate<Observation = unknown> extends Check<World, Observation> {
  /** Creates, while the gates that it needs still run, what is slow to start. `observe` makes up for a failure. */
  prepare?(world: World): Promise<unknown>;
}

export interface DistroGates {
  /** By the ID of the general gate that they follow. */
  own?: Record<string, Gate[]>;
  /** Each takes the place of the general gate with its ID. */
  replacing: Gate[];
  /** What exposes the probe, in the place of an Ingress. */
  route: ProbeRoute;
  /** The cluster chooses the user ID of a pod in an ordinary namespace. */
  assignsUsers?: boolean;
}

/** The gates of something that runs on the cluster. They run once the cluster's have passed. */
export interface FeatureGates {
  ids: string[];
  run(fleet: Fleet, lab: Lab, wait: Wait, context: Context): Promise<CheckResult[]>;
  /** The IDs of those that this lab has. */
  idsOf(lab: Lab): string[];
}

export function isBehindBastion({ machines }: Fleet): boolean {
  return machines.some(({ bastion }) => bastion !== undefined);
}

/** Throws unless the pod of every node runs. */
export async function runningPods({ probe }: Pick<World, "probe">, signal: AbortSignal): Promise<RunningPod[]> {
  return (await probe.pods(signal)).map((pod) => {
    if ("address" in pod) return pod;
    throw new Error(`The probe pod on ${pod.node} is not running (${pod.reason})`);
  });
}
