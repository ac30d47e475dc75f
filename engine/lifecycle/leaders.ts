// After a cold start, the controller manager and the scheduler wait 15 s for leaders that died with the machines.
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { Context } from "../contracts/events.js";
import { stretch } from "../host/pace.js";
import { type KubernetesApi, withApi } from "../kubernetes/api.js";
import { secondsSince } from "../kubernetes/leases.js";
import type { Lab } from "../lab/lab.js";

const LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases";
const LEADERS = ["kube-controller-manager", "kube-scheduler"];
// A living leader renews every 2 s, and the API tells its time in whole seconds.
const MARGIN_SECONDS = 4;
// By then the gates should be saying why there is no API.
const PATIENCE_SECONDS = 45;
const POLL_MS = 250;

const leaseSchema = z.object({
  metadata: z.object({ name: z.string(), resourceVersion: z.string() }),
  spec: z.object({ renewTime: z.string().optional() }),
});

/**
 * Waits for the API, and frees the leases that nobody has renewed since the machines were started, at `startedAt` on
 * `performance.now`'s scale. It only saves time, so it gives up quietly.
 */
export function freeDeadLeaders(lab: Lab, kubeconfig: string, startedAt: number, context: Context): Promise<void> {
  return withApi({ ...lab, kubeconfig }, async (api) => {
    const signal = AbortSignal.any([
      context.signal,
      AbortSignal.timeout(Math.ceil(PATIENCE_SECONDS * 1000 * stretch())),
    ]);
    const hasFreed = (): Promise<boolean> =>
      free(api, startedAt, signal).then(
        () => true,
        () => false,
      );
    while (!signal.aborted && !(await hasFreed())) await sleep(POLL_MS);
    context.signal.throwIfAborted();
  });
}

export async function free(api: KubernetesApi, startedAt: number, signal: AbortSignal): Promise<void> {
  await api.reach(signal);
  const { items, now } = await api.list(LEASES, leaseSchema, signal);
  const uptime = (performance.now() - startedAt) / 1000;
  for (const { metadata, spec } of items.filter(({ metadata }) => LEADERS.includes(metadata.name))) {
    if ((secondsSince(spec.renewTime, now) ?? 0) < uptime + MARGIN_SECONDS) continue;
    // As a leader does when it steps down. The version makes it fail if a new one has come meanwhile.
    await api.patch(`${LEASES}/${metadata.name}`, { metadata, spec: { holderIdentity: "" } });
  }
}
