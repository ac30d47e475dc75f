// The pods of the cluster's own namespaces, and what has become of their images.
import { groupBy, sortBy, uniq } from "es-toolkit";
import { z } from "zod";
import { kubernetesOf } from "../catalogue.js";
import type { Plan } from "../contracts/plan.js";
import type { KubernetesApi } from "./api.js";
import { secondsSince } from "./leases.js";

const OWN_NAMESPACES = /^(kube-system|ingress(-.*)?|calico-system|cattle-.*)$/;
const AWAITS_IMAGE = ["ContainerCreating", "PodInitializing", "ErrImagePull", "ImagePullBackOff"];
// A new try that will fail like the last has done so by then.
const RETRY_SECONDS = 5;
// The last is Docker Hub's, for a repository that it does not have.
const REGISTRY_LACKS = /not found|manifest unknown|name unknown|repository does not exist/i;

export interface Pod {
  namespace: string;
  name: string;
  node?: string;
  labels: Record<string, string>;
  ready: boolean;
  /** Whether any of its containers runs. */
  started?: boolean;
  ageSeconds: number;
  restarts: number;
  /** Kubernetes's word for why it does not run, such as CrashLoopBackOff or Unschedulable. */
  reason?: string;
  message?: string;
  exitCode?: number;
  /** It has been deleted, and is not gone yet. */
  leaving?: boolean;
  /** The kind of object that made it. */
  controller?: string;
  pull?: Pull;
  /** The end of its log, if it is not ready. */
  log?: string;
}

/** The last that was heard of an image that a pod waits for. */
export interface Pull {
  image: string;
  /** `missing` means that the registry has answered, and does not have it. */
  state: "pulling" | "missing" | "failed";
  message?: string;
  ageSeconds: number;
}

export const labels = z.record(z.string(), z.string()).default({});
export const metadata = z.object({
  name: z.string(),
  namespace: z.string().default(""),
  labels,
  creationTimestamp: z.string(),
  deletionTimestamp: z.string().optional(),
  generation: z.number().default(0),
  ownerReferences: z.array(z.object({ kind: z.string() })).default([]),
});
export const conditions = z
  .array(
    z.object({ type: z.string(), status: z.string(), reason: z.string().optional(), message: z.string().optional() }),
  )
  .default([]);
const ending = z.object({ terminated: z.object({ exitCode: z.number() }).optional() });
const waiting = z.object({ reason: z.string().optional(), message: z.string().optional() }).optional();
const containers = z
  .array(
    z.object({
      ready: z.boolean(),
      restartCount: z.number(),
      state: ending.extend({ waiting, running: z.object({}).optional() }),
      lastState: ending,
    }),
  )
  .default([]);
export const podSchema = z.object({
  metadata,
  spec: z.object({ nodeName: z.string().optional() }),
  status: z.object({ phase: z.string(), conditions, initContainerStatuses: containers, containerStatuses: containers }),
});
const eventSchema = z.object({
  involvedObject: z.object({ name: z.string().default("") }),
  reason: z.string().default(""),
  message: z.string().default(""),
  lastTimestamp: z.string().nullish(),
});

export function isOwnNamespace({ cluster }: Plan, name: string): boolean {
  return OWN_NAMESPACES.test(name) || Boolean(kubernetesOf(cluster.kind)?.ownNamespaces?.names.test(name));
}

/** Leaves out those that have ended. `nodeOf` gives the plan's name for one of Kubernetes. */
export async function describePods(
  api: KubernetesApi,
  { items, now }: { items: z.infer<typeof podSchema>[]; now: number },
  nodeOf: (name: string) => string,
  signal: AbortSignal,
): Promise<Pod[]> {
  const pods = items
    .filter(({ status }) => !["Succeeded", "Failed"].includes(status.phase))
    .map((pod) => toPod(pod, nodeOf, now));
  const awaiting = pods.filter(({ reason = "" }) => AWAITS_IMAGE.includes(reason));
  const listings = uniq(awaiting.map(({ namespace }) => namespace)).map(async (namespace) => {
    const path = `/api/v1/namespaces/${namespace}/events?fieldSelector=involvedObject.kind%3DPod`;
    // Without them, nothing is said of the pull.
    const events = await api.list(path, eventSchema, signal).catch(() => ({ items: [] }));
    return events.items.map((event) => ({ ...event, pod: `${namespace}/${event.involvedObject.name}` }));
  });
  const events = groupBy((await Promise.all(listings)).flat(), ({ pod }) => pod);
  return pods.map((pod) =>
    awaiting.includes(pod) ? { ...pod, pull: pullIn(events[`${pod.namespace}/${pod.name}`] ?? [], now) } : pod,
  );
}

/** The gates that cannot pass while none of its kind runs. */
export function gatesNeeding({ name, namespace, labels }: Pod): string[] {
  if (name.startsWith("labwright-probe-")) return ["network.probe", "workload.deployment"];
  if (name.startsWith("metrics-server-")) return ["api.aggregated", "metrics.nodes"];
  if (name.startsWith("local-path-provisioner-")) return ["storage.volume"];
  if (name.startsWith("kube-router-")) return ["network.policy"];
  if (/^(load-balancer|kube-vip)-/.test(name)) return ["network.load-balancer"];
  if (labels["k8s-app"] === "kube-dns") return ["dns.service"];
  if (/flannel|canal|calico-node|cilium|weave/.test(name)) return ["nodes.ready", "network.probe", "network.pods"];
  return isIngressController({ name, namespace }) ? ["ingress.response"] : [];
}

export function isIngressController({ name, namespace }: Pick<Pod, "name" | "namespace">): boolean {
  const isNamedSo = /^(traefik|(nginx-ingress|ingress-nginx)-controller)/.test(name);
  return (
    (namespace.startsWith("ingress") && isNamedSo) || /^(rke2-(ingress-nginx-controller|traefik)|router-)/.test(name)
  );
}

function toPod(
  { metadata, spec, status }: z.infer<typeof podSchema>,
  nodeOf: (name: string) => string,
  now: number,
): Pod {
  const all = [...status.initContainerStatuses, ...status.containerStatuses];
  const ailing = all.find(({ ready }) => !ready);
  const why =
    ailing?.state.waiting ??
    status.conditions.find(({ type, status }) => type === "PodScheduled" && status === "False");
  return {
    namespace: metadata.namespace,
    name: metadata.name,
    node: spec.nodeName && nodeOf(spec.nodeName),
    labels: metadata.labels,
    ready: status.conditions.some(({ type, status }) => type === "Ready" && status === "True"),
    started: all.some(({ state }) => state.running),
    leaving: metadata.deletionTimestamp !== undefined || undefined,
    controller: metadata.ownerReferences[0]?.kind,
    ageSeconds: secondsSince(metadata.creationTimestamp, now) ?? 0,
    restarts: Math.max(0, ...all.map(({ restartCount }) => restartCount)),
    reason: why?.reason,
    message: why?.message,
    exitCode: (ailing?.state.terminated ?? ailing?.lastState.terminated)?.exitCode,
  };
}

/** Only events tell a pull that is under way, and why the last one failed. */
function pullIn(events: z.infer<typeof eventSchema>[], now: number): Pull | undefined {
  const steps = events.flatMap(({ reason, message, lastTimestamp }) => {
    const image = /^(?:Pulling|Successfully pulled|Failed to pull) image "([^"]+)"/i.exec(message)?.[1];
    return image ? [{ image, reason, message, ageSeconds: Math.max(secondsSince(lastTimestamp, now) ?? 0, 0) }] : [];
  });
  // Times have whole seconds, and within one a pull's end comes after its start.
  const latest = (all: typeof steps): typeof steps =>
    sortBy(all, [({ ageSeconds }) => ageSeconds, ({ reason }) => Number(reason === "Pulling")]);
  const last = Object.values(groupBy(steps, ({ image }) => image))
    .map(latest)
    .map(([step, before]) =>
      step?.reason === "Pulling" && step.ageSeconds < RETRY_SECONDS && before?.reason === "Failed" ? before : step,
    )
    .find((step) => step?.reason !== "Pulled");
  if (!last) return undefined;
  const { image, reason, message, ageSeconds } = last;
  if (reason === "Pulling") return { image, state: "pulling", ageSeconds };
  return { image, state: REGISTRY_LACKS.test(message) ? "missing" : "failed", message, ageSeconds };
}
