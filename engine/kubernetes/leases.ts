import { z } from "zod";
import type { KubernetesApi } from "./api.js";

export const NODE_LEASES = "kube-node-lease";

const leaseSchema = z.object({
  metadata: z.object({ name: z.string() }),
  spec: z.object({ renewTime: z.string().optional() }),
});

/** Seconds since each lease of the namespace was renewed, by name. It is negative where the holder's clock is ahead. */
export async function leaseAges(
  api: KubernetesApi,
  namespace: string,
  signal: AbortSignal,
): Promise<Record<string, number | undefined>> {
  const { items, now } = await api.list(
    `/apis/coordination.k8s.io/v1/namespaces/${namespace}/leases`,
    leaseSchema,
    signal,
  );
  return Object.fromEntries(items.map(({ metadata, spec }) => [metadata.name, secondsSince(spec.renewTime, now)]));
}

export function secondsSince(time: string | null | undefined, now: number): number | undefined {
  const seconds = Math.round((now - Date.parse(time ?? "")) / 1000);
  return Number.isNaN(seconds) ? undefined : seconds;
}
