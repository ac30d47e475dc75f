// The resources through which OKD 4's operators report.
import { z } from "zod";
import { excerpt } from "../../contracts/phrases.js";
import type { KubernetesApi } from "../../kubernetes/api.js";

const CONFIG = "/apis/config.openshift.io/v1";
const OPERATOR = "/apis/operator.openshift.io/v1";

const conditionSchema = z.object({
  type: z.string(),
  status: z.string(),
  reason: z.string().optional(),
  message: z.string().optional(),
  lastTransitionTime: z.string().nullish(),
});
const conditions = z.array(conditionSchema).default([]);
const metadata = z.object({ name: z.string(), generation: z.number().default(0) });

const operatorSchema = z.object({ metadata, status: z.object({ conditions }).prefault({}) });
const versionSchema = z.object({
  metadata,
  status: z
    .object({
      conditions,
      observedGeneration: z.number().default(0),
      history: z.array(z.object({ state: z.string(), version: z.string().default("") })).default([]),
    })
    .prefault({}),
});
const revision = z.number().default(0);
const rolloutSchema = z.object({
  conditions,
  latestAvailableRevision: revision,
  nodeStatuses: z
    .array(z.object({ nodeName: z.string(), currentRevision: revision, targetRevision: revision }))
    .default([]),
});
const routerSchema = z.object({
  spec: z.object({ replicas: z.number().optional() }).prefault({}),
  status: z.object({ conditions, availableReplicas: z.number().default(0) }).prefault({}),
});

export type Condition = z.output<typeof conditionSchema>;
export type ClusterVersion = z.output<typeof versionSchema>;
/** How far an operator has come with the static pods of etcd, or of the API servers. */
export type Rollout = z.output<typeof rolloutSchema>;
export type IngressController = z.output<typeof routerSchema>;

export interface Operator {
  name: string;
  conditions: Condition[];
}

export async function listOperators(
  api: KubernetesApi,
  signal: AbortSignal,
): Promise<{ operators: Operator[]; now: number }> {
  const { items, now } = await api.list(`${CONFIG}/clusteroperators`, operatorSchema, signal);
  return { operators: items.map(({ metadata, status }) => ({ name: metadata.name, ...status })), now };
}

export function readVersion(api: KubernetesApi, signal: AbortSignal): Promise<ClusterVersion> {
  return api.get(`${CONFIG}/clusterversions/version`, versionSchema, signal);
}

export async function readRollout(
  api: KubernetesApi,
  kind: "etcds" | "kubeapiservers",
  signal: AbortSignal,
): Promise<Rollout> {
  return (await api.get(`${OPERATOR}/${kind}/cluster`, z.object({ status: rolloutSchema.prefault({}) }), signal))
    .status;
}

export function readIngressController(api: KubernetesApi, signal: AbortSignal): Promise<IngressController> {
  return api.get(`${OPERATOR}/namespaces/openshift-ingress-operator/ingresscontrollers/default`, routerSchema, signal);
}

/** The first of the wanted conditions that is otherwise, in words. A missing one is never as wanted. */
export function unmet(found: Condition[], wanted: Record<string, "True" | "False">): string | undefined {
  for (const [type, status] of Object.entries(wanted)) {
    const condition = found.find((one) => one.type === type);
    if (condition?.status !== status) return condition ? describeCondition(condition) : `${type} is not reported`;
  }
  return undefined;
}

export function describeCondition({ type, status, reason, message }: Condition): string {
  const why = message || reason;
  return `${type} is ${status}${why ? ` (${excerpt(why)})` : ""}`;
}

/** The nodes that etcd's operator calls unhealthy. Its other conditions may name a node that only suffers. */
export function unhealthyMembers({ conditions }: Rollout): string[] {
  const degraded = conditions.find(({ type, status }) => type === "EtcdMembersDegraded" && status === "True");
  return [...(degraded?.message ?? "").matchAll(/([\w.-]+) is unhealthy/g)].map(([, node = ""]) => node);
}
