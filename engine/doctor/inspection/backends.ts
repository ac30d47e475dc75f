// The API server calls webhooks and aggregated APIs through Services, and waits in vain if nothing is behind them.
import { z } from "zod";
import type { KubernetesApi } from "../../kubernetes/api.js";
import { itemsOf, type Part } from "../description/description.js";
import { kubectlOn } from "./changes.js";
import type { Difference } from "./inspection.js";

const serviceSchema = z.object({ namespace: z.string(), name: z.string() });
const selectorSchema = z.object({
  matchLabels: z.record(z.string(), z.string()).default({}),
  matchExpressions: z.array(z.object({ operator: z.string() })).default([]),
});
const webhooksSchema = z.array(
  z.object({
    name: z.string(),
    failurePolicy: z.string().optional(),
    clientConfig: z.object({ service: serviceSchema.optional() }),
    namespaceSelector: selectorSchema.optional(),
    objectSelector: selectorSchema.optional(),
    rules: z.array(z.object({ apiGroups: z.array(z.string()), resources: z.array(z.string()) })).default([]),
  }),
);
const endpointsSchema = z.object({
  subsets: z.array(z.object({ addresses: z.array(z.unknown()).default([]) })).default([]),
});
const typedSchema = z.object({ spec: z.object({ type: z.string().optional() }) });

type Service = z.infer<typeof serviceSchema>;

export async function deadBackends(api: KubernetesApi, cluster: Part, signal: AbortSignal): Promise<Difference[]> {
  const about = {
    source: "check",
    kind: "object",
    nodes: [],
    how: "damaged",
    details: [],
  } satisfies Partial<Difference>;
  const objects = itemsOf(cluster, "object");
  const webhooks = objects.flatMap(([name, { object }]) =>
    (webhooksSchema.safeParse(object?.webhooks).data ?? []).map(async (webhook): Promise<Difference[]> => {
      const { service } = webhook.clientConfig;
      const problem = service && webhook.failurePolicy !== "Ignore" && (await problemOf(api, service, signal));
      if (!problem) return [];
      const resources = webhook.rules.flatMap((rule) => rule.resources).join(", ");
      const summary = `the webhook ${webhook.name} of the ${name} calls ${problem}`;
      const details = [`Its failurePolicy is Fail, so the API refuses what it should see: ${resources}`];
      const fix = `Bring that Service and its pods back, or delete the webhook: ${kubectlOn("delete", name)}.`;
      return [
        { ...about, name, summary, details, fix, fault: stopsEveryone(webhook) ? "api.webhook-down" : undefined },
      ];
    }),
  );
  const apis = itemsOf(cluster, "object APIService").map(async ([short, { object }]): Promise<Difference[]> => {
    const service = serviceSchema.safeParse((object?.spec as { service?: unknown } | undefined)?.service).data;
    const problem = service && (await problemOf(api, service, signal));
    if (!problem) return [];
    const name = `APIService ${short}`;
    const details = ["Until it answers or goes, no deleted namespace goes"];
    const fix = `Bring that Service and its pods back, or delete the APIService: ${kubectlOn("delete", name)}.`;
    return [
      { ...about, name, summary: `the ${name} is served by ${problem}`, details, fix, fault: "api.aggregated-down" },
    ];
  });
  return (await Promise.all([...webhooks, ...apis])).flat();
}

/** One that waits for a label, or for an add-on's own kinds, stops only those who have asked for it. */
function stopsEveryone({ rules, namespaceSelector, objectSelector }: z.infer<typeof webhooksSchema>[number]): boolean {
  const isOptIn = [namespaceSelector, objectSelector].some(
    (selector) =>
      selector &&
      (Object.keys(selector.matchLabels).length > 0 ||
        selector.matchExpressions.some(({ operator }) => operator === "In" || operator === "Exists")),
  );
  return !isOptIn && rules.some(({ apiGroups }) => apiGroups.some((group) => /^[a-z*]*$|\.k8s\.io$/.test(group)));
}

async function problemOf(
  api: KubernetesApi,
  { namespace, name }: Service,
  signal: AbortSignal,
): Promise<string | undefined> {
  const one = (kind: string): string =>
    `/api/v1/namespaces/${encodeURIComponent(namespace)}/${kind}?fieldSelector=metadata.name%3D${encodeURIComponent(name)}`;
  const [services, endpoints] = await Promise.all([
    api.list(one("services"), typedSchema, signal),
    api.list(one("endpoints"), endpointsSchema, signal),
  ]);
  const [service] = services.items;
  if (!service) return `the Service ${namespace}/${name}, which does not exist`;
  const isServed = endpoints.items.some(({ subsets }) => subsets.some(({ addresses }) => addresses.length > 0));
  return isServed || service.spec.type === "ExternalName"
    ? undefined
    : `the Service ${namespace}/${name}, which has no ready pod`;
}
