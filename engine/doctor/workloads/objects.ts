// The users' own objects, with the fields that the analysers read. Of a Secret or a ConfigMap, only its name is fetched.
import { z } from "zod";
import type { Plan } from "../../contracts/plan.js";
import type { KubernetesApi } from "../../kubernetes/api.js";
import { conditions, isOwnNamespace, labels } from "../../kubernetes/pods.js";
import { isServed } from "../../kubernetes/served.js";

const NAMES_ONLY = { accept: "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json" };

const text = z.string().optional();
const port = z.union([z.string(), z.number()]);
const metadata = z.object({
  name: z.string(),
  namespace: z.string().default(""),
  labels,
  creationTimestamp: z.string(),
  deletionTimestamp: text,
  ownerReferences: z.array(z.object({ kind: z.string(), name: z.string() })).default([]),
});
const named = z.object({ metadata });
const ending = z.object({ exitCode: z.number(), reason: text, finishedAt: z.string().nullish() }).optional();
const state = z.object({
  waiting: z.object({ reason: text, message: text }).optional(),
  running: z.object({}).optional(),
  terminated: ending,
});
const statuses = z
  .array(z.object({ name: z.string(), ready: z.boolean(), restartCount: z.number(), state, lastState: state }))
  .default([]);
const containers = z
  .array(
    z.object({
      name: z.string(),
      image: text,
      ports: z.array(z.object({ name: text, containerPort: z.number() })).default([]),
      resources: z.object({ limits: labels }).optional(),
    }),
  )
  .default([]);
const template = z.object({ metadata: z.object({ labels }).default({ labels: {} }) });
const backend = z.object({
  service: z.object({ name: z.string(), port: z.object({ name: text, number: z.number().optional() }) }).optional(),
});
const selector = z.object({ matchLabels: labels, matchExpressions: z.array(z.unknown()).default([]) });
const controller = z.object({
  metadata,
  spec: z.object({ replicas: z.number().optional(), serviceName: text, template }),
  status: z.object({ conditions, desiredNumberScheduled: z.number().optional() }),
});

/** By the name of the list: its API group, its resource, and what is read of each item. */
const LISTS = {
  pods: [
    "/api/v1",
    "pods",
    z.object({
      metadata,
      spec: z.object({
        containers,
        initContainers: containers,
        volumes: z
          .array(z.object({ persistentVolumeClaim: z.object({ claimName: z.string() }).optional() }))
          .default([]),
      }),
      status: z.object({
        phase: z.string(),
        reason: text,
        message: text,
        conditions,
        containerStatuses: statuses,
        initContainerStatuses: statuses,
      }),
    }),
  ],
  events: [
    "/api/v1",
    "events?fieldSelector=type%3DWarning",
    z.object({
      metadata,
      involvedObject: z.object({ kind: text, name: text }),
      reason: text,
      message: z.string().default(""),
    }),
  ],
  services: [
    "/api/v1",
    "services",
    z.object({
      metadata,
      spec: z.object({
        type: text,
        selector: labels,
        ports: z.array(z.object({ name: text, port: z.number(), targetPort: port.optional() })).default([]),
      }),
      status: z.object({ loadBalancer: z.object({ ingress: z.array(z.unknown()).default([]) }).optional() }),
    }),
  ],
  claims: [
    "/api/v1",
    "persistentvolumeclaims",
    z.object({ metadata, spec: z.object({ storageClassName: text }), status: z.object({ phase: text }) }),
  ],
  secrets: ["/api/v1", "secrets", named],
  deployments: ["/apis/apps/v1", "deployments", controller],
  statefulSets: ["/apis/apps/v1", "statefulsets", controller],
  daemonSets: ["/apis/apps/v1", "daemonsets", controller],
  jobs: ["/apis/batch/v1", "jobs", controller],
  ingresses: [
    "/apis/networking.k8s.io/v1",
    "ingresses",
    z.object({
      metadata,
      spec: z.object({
        ingressClassName: text,
        defaultBackend: backend.optional(),
        tls: z.array(z.object({ secretName: text })).default([]),
        rules: z.array(z.object({ http: z.object({ paths: z.array(z.object({ backend })) }).optional() })).default([]),
      }),
    }),
  ],
  policies: [
    "/apis/networking.k8s.io/v1",
    "networkpolicies",
    z.object({ metadata, spec: z.object({ podSelector: selector }) }),
  ],
  budgets: [
    "/apis/policy/v1",
    "poddisruptionbudgets",
    z.object({ metadata, spec: z.object({ selector: selector.optional() }) }),
  ],
  autoscalers: [
    "/apis/autoscaling/v2",
    "horizontalpodautoscalers",
    z.object({ metadata, status: z.object({ conditions }) }),
  ],
  ingressClasses: ["/apis/networking.k8s.io/v1", "ingressclasses", named],
  storageClasses: ["/apis/storage.k8s.io/v1", "storageclasses", z.object({ metadata, volumeBindingMode: text })],
} as const;

export type Objects = { [List in keyof typeof LISTS]: z.infer<(typeof LISTS)[List][2]>[] } & {
  /** By the API server's clock, in milliseconds. */
  now: number;
};
export type Named = z.infer<typeof named>;

export async function readObjects(api: KubernetesApi, plan: Plan, signal: AbortSignal): Promise<Objects> {
  let now = 0;
  const reading = Object.entries(LISTS).map(async ([list, [group, resource, schema]]) => {
    if (!isServed(plan, resource)) return [list, []];
    const headers = list === "secrets" ? NAMES_ONLY : undefined;
    const listing = await api.list<Named>(`${group}/${resource}`, schema, signal, headers).catch((error: Error) => {
      // Someone else's cluster may be older than its file says.
      if (!/HTTP 404/.test(error.message)) throw error;
      return { items: [], now: 0 };
    });
    now = Math.max(now, listing.now);
    const isUsers = ({ metadata: { namespace, deletionTimestamp } }: Named): boolean =>
      !deletionTimestamp && !isOwnNamespace(plan, namespace) && !namespace.startsWith("labwright-probe-");
    return [list, listing.items.filter(isUsers)];
  });
  return { ...Object.fromEntries(await Promise.all(reading)), now } as Objects;
}

export function beside<T extends Named>(objects: T[], { metadata }: Named): T[] {
  return objects.filter((other) => other.metadata.namespace === metadata.namespace);
}

export function matches(selector: Record<string, string>, labels: Record<string, string>): boolean {
  return Object.entries(selector).every(([key, value]) => labels[key] === value);
}

export function pairsOf(labels: Record<string, string>): string {
  return Object.entries(labels)
    .map(([key, value]) => `${key}=${value}`)
    .join(",");
}

/** The newest warning about it that matches. */
export function warningOf({ events }: Objects, kind: string, object: Named, reasons: RegExp): string | undefined {
  return beside(events, object).findLast(
    ({ involvedObject, reason = "" }) =>
      involvedObject.kind === kind && involvedObject.name === object.metadata.name && reasons.test(reason),
  )?.message;
}
