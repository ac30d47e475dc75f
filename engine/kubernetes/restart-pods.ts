import { z } from "zod";
import { stretch } from "../host/pace.js";
import { poll } from "../host/poll.js";
import { KubernetesApi } from "./api.js";

const GONE_WITHIN_SECONDS = 60;

const podSchema = z.object({ metadata: z.object({ name: z.string(), namespace: z.string() }) });

/** Deletes the pods that match, and waits until they have ended. Their owner makes new ones. */
export async function restartPods(
  { api, signal }: { api: KubernetesApi; signal: AbortSignal },
  labelSelector: string,
  node?: string,
): Promise<void> {
  const query = new URLSearchParams({ labelSelector, ...(node && { fieldSelector: `spec.nodeName=${node}` }) });
  const list = async (): Promise<string[]> =>
    (await api.list(`/api/v1/pods?${query.toString()}`, podSchema, signal)).items.map(
      ({ metadata }) => `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}`,
    );
  const old = await list();
  await Promise.all(old.map((path) => api.delete(`${path}?gracePeriodSeconds=1`)));
  const pace = { seconds: GONE_WITHIN_SECONDS * stretch(), everyMs: 300, signal };
  if (!(await poll(pace, async () => !(await list()).some((path) => old.includes(path)))))
    throw new Error(`The pods with ${labelSelector} do not end.`);
}
