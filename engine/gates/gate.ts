import type { RancherPlan } from "../contracts/addons.js";
import type { Check } from "../contracts/check.js";
import type { EtcdAccess, Fleet } from "../distros/distro.js";
import type { ApiAccess } from "../workstation/kubeconfig.js";
import type { KubernetesApi } from "../kubernetes/api.js";
import type { RunningPod } from "./probe/pod-status.js";
import type { ProbeWorkload } from "./probe/workload.js";

/** What the gates observe through. */
export interface World {
  fleet: Fleet;
  etcd: EtcdAccess;
  access: ApiAccess;
  api: KubernetesApi;
  probe: ProbeWorkload;
}

export type Gate<Observation = unknown> = Check<World, Observation>;

export interface RancherWorld {
  fleet: Fleet;
  rancher: RancherPlan;
  password(): string;
  /** Absent where the lab has no cluster. */
  probe?: ProbeWorkload;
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
