import { z } from "zod";
import type { KubernetesApi } from "../../kubernetes/api.js";
import { LIFETIME_ANNOTATION, PROBE_LABEL } from "./manifests.js";

const objectSchema = z.object({
  metadata: z.object({
    name: z.string(),
    creationTimestamp: z.string(),
    annotations: z.record(z.string(), z.string()).default({}),
  }),
});

/** Removes what killed runs left. Age is by the API's clock, and a run that may still be going is left alone. */
export async function sweepLeftovers(api: KubernetesApi, collections: string[]): Promise<void> {
  const sweep = async (collection: string): Promise<void> => {
    const { items, now } = await api.list(`${collection}?labelSelector=${PROBE_LABEL}`, objectSchema);
    const expired = items.filter(({ metadata: { creationTimestamp, annotations } }) => {
      return now - Date.parse(creationTimestamp) > Number(annotations[LIFETIME_ANNOTATION]) * 1000;
    });
    await Promise.all(expired.map(({ metadata }) => api.delete(`${collection}/${metadata.name}`)));
  };
  await Promise.all(collections.map(sweep));
}
