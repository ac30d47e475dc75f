import { z } from "zod";
import { count, excerpt, listOf } from "../../contracts/phrases.js";
import { attempt, isFailure, type Failure } from "../../kubernetes/observation.js";
import { conditions } from "../../kubernetes/pods.js";
import type { Gate } from "../gate.js";
import { fail, pass } from "../verdicts.js";

const named = z.object({ namespace: z.string(), name: z.string() });
const apiServiceSchema = z.object({
  metadata: z.object({ name: z.string() }),
  spec: z.object({ group: z.string().default(""), version: z.string().default(""), service: named.nullish() }),
  status: z.object({ conditions }).optional(),
});

export interface AggregatedApi {
  name: string;
  service: string;
  answer: true | Failure;
}

/** While one does not answer, discovery fails for every client, and no deleted namespace goes. */
export const apiAggregated: Gate<AggregatedApi[]> = {
  id: "api.aggregated",
  needs: ["api.ready"],
  cheap: true,

  async observe({ api }, signal) {
    const { items } = await api.list("/apis/apiregistration.k8s.io/v1/apiservices", apiServiceSchema, signal);
    const asking = items.map(async ({ metadata, spec: { group, version, service }, status }) => {
      if (!service) return [];
      const unavailable = status?.conditions.find(({ type, status }) => type === "Available" && status === "False");
      const answer = unavailable
        ? { error: unavailable.message ?? "it is not available" }
        : await attempt(api.get(`/apis/${group}/${version}`, z.object({}), signal).then(() => true as const));
      return [{ name: metadata.name, service: `${service.namespace}/${service.name}`, answer }];
    });
    return (await Promise.all(asking)).flat();
  },

  judge(apis) {
    const phrases = apis.flatMap(({ name, service, answer }) =>
      isFailure(answer) ? `The APIService ${name} does not answer through ${service} (${excerpt(answer.error)})` : [],
    );
    if (phrases.length > 0)
      return fail([], listOf(phrases, "; "), "Bring back its Service and pods, or delete the APIService.");
    return pass(apis.length > 0 ? `${count(apis.length, "aggregated API")} answering` : "There is no aggregated API");
  },
};
