import { z } from "zod";
import { kubernetesOf, loadDistro } from "../../catalogue.js";
import { quote } from "../../host/commands.js";
import type { KubernetesApi } from "../../kubernetes/api.js";
import { isFailure } from "../../kubernetes/observation.js";
import {
  conditions,
  describePods,
  isOwnNamespace,
  labels,
  metadata,
  type Pod,
  podSchema,
} from "../../kubernetes/pods.js";
import { isServed } from "../../kubernetes/served.js";
import type { Fleet } from "../../lab/lab.js";
import { ask } from "./ask.js";
import type { ClusterEvidence, KubernetesNode, Workload } from "./evidence.js";

const MOST_LOGS = 6;

const named = z.object({ metadata });
const nodeSchema = z.object({
  metadata,
  spec: z.object({ podCIDR: z.string().optional() }),
  status: z.object({ conditions, addresses: z.array(z.object({ address: z.string() })).default([]) }),
});
const workloadSchema = z.object({
  metadata,
  spec: z.object({
    replicas: z.number().optional(),
    template: z.object({
      metadata: z.object({ labels }),
      spec: z.object({ nodeSelector: labels, containers: z.array(z.object({ image: z.string().default("") })) }),
    }),
  }),
  status: z.object({ observedGeneration: z.number().optional(), desiredNumberScheduled: z.number().default(0) }),
});
const serviceSchema = z.object({ spec: z.object({ selector: labels, clusterIP: z.string() }) });
const configSchema = z.object({ data: labels });

/** Only lists, so that any reader's credentials will do. */
export async function observeCluster(api: KubernetesApi, fleet: Fleet, signal: AbortSignal): Promise<ClusterEvidence> {
  const list = async <T>(path: string, schema: z.ZodType<T>): Promise<T[]> =>
    (await api.list(path, schema, signal)).items;
  const inSystem = (kind: string, name: string): string =>
    `/api/v1/namespaces/kube-system/${kind}?fieldSelector=metadata.name%3D${name}`;

  const { items, now } = await api.list("/api/v1/namespaces", named, signal);
  const { plan } = fleet;
  const { kind, dnsName } = plan.cluster;
  const { ownNamespaces } = kubernetesOf(kind) ?? {};
  const { doctor } = await loadDistro(kind);
  const isOwn = (name: string): boolean => isOwnNamespace(plan, name);
  const namespaces = items.map(({ metadata }) => metadata.name).filter(isOwn);
  const inOwn = async <T extends z.infer<typeof named>>(
    group: string,
    kind: string,
    schema: z.ZodType<T>,
  ): Promise<T[]> => {
    // Those hold most of what there is.
    if (ownNamespaces?.many)
      return (await list(`${group}/${kind}`, schema)).filter(({ metadata }) => isOwn(metadata.namespace));
    return (await Promise.all(namespaces.map((name) => list(`${group}/namespaces/${name}/${kind}`, schema)))).flat();
  };
  const [nodes, pods, deployments, daemonSets, [dns], [config], classes, ofDistro] = await Promise.all([
    list("/api/v1/nodes", nodeSchema),
    inOwn("/api/v1", "pods", podSchema),
    inOwn("/apis/apps/v1", "deployments", workloadSchema),
    inOwn("/apis/apps/v1", "daemonsets", workloadSchema),
    ownNamespaces ? [] : list(inSystem("services", dnsName ?? "kube-dns"), serviceSchema),
    ownNamespaces ? [] : list(inSystem("configmaps", dnsName ?? "coredns"), configSchema),
    isServed(plan, "ingressclasses") ? list("/apis/networking.k8s.io/v1/ingressclasses", named) : [],
    doctor?.observeCluster(api, plan, signal),
  ]);

  const names = new Map(nodes.map((node) => [node.metadata.name, plannedName(node, fleet)]));
  const running = await describePods(api, { items: pods, now }, (name) => names.get(name) ?? name, signal);
  return {
    now: new Date(now).toISOString(),
    nodes: nodes.map((node) => toNode(node, fleet)),
    pods: await withLogs(running, fleet, signal),
    workloads: [
      ...deployments.map((found) => toWorkload("Deployment", found, now)),
      ...daemonSets.map((found) => toWorkload("DaemonSet", found, now)),
    ],
    dns: dns && { selector: dns.spec.selector, address: dns.spec.clusterIP, corefile: config?.data.Corefile },
    ingressClasses: classes.map(({ metadata }) => metadata.name),
    ...ofDistro,
  };
}

/** A cluster that someone else built may know its nodes by other names. */
function plannedName({ metadata, status }: z.infer<typeof nodeSchema>, { plan }: Fleet): string {
  const hasAddress = (wanted: string): boolean => status.addresses.some(({ address }) => address === wanted);
  const planned =
    plan.nodes.find(({ name }) => name === metadata.name) ??
    plan.nodes.find((node) => hasAddress(node.internalAddress));
  return planned?.name ?? metadata.name;
}

function toNode(node: z.infer<typeof nodeSchema>, fleet: Fleet): KubernetesNode {
  const { metadata, spec, status } = node;
  const name = plannedName(node, fleet);
  return {
    name,
    podRange: spec.podCIDR,
    labels: metadata.labels,
    conditions: status.conditions,
  };
}

function toWorkload(
  kind: Workload["kind"],
  { metadata, spec, status }: z.infer<typeof workloadSchema>,
  now: number,
): Workload {
  return {
    kind,
    namespace: metadata.namespace,
    name: metadata.name,
    labels: spec.template.metadata.labels,
    nodeSelector: spec.template.spec.nodeSelector,
    wanted: spec.replicas ?? status.desiredNumberScheduled,
    ageSeconds: ageOf(metadata, now),
    generation: metadata.generation,
    observedGeneration: status.observedGeneration,
    blankImage: spec.template.spec.containers.some(({ image }) => image.trim() === "") || undefined,
  };
}

function ageOf({ creationTimestamp }: z.infer<typeof metadata>, now: number): number {
  return Math.round((now - Date.parse(creationTimestamp)) / 1000);
}

/** From the node's files, which needs neither the right to read logs nor a working kubelet. */
function withLogs(pods: Pod[], { plan, hosts }: Fleet, signal: AbortSignal): Promise<Pod[]> {
  const crashed = pods.filter(({ ready, exitCode }) => !ready && exitCode !== undefined).slice(0, MOST_LOGS);
  return Promise.all(
    pods.map(async (pod) => {
      const node = plan.nodes.find(({ name }) => name === pod.node);
      if (!node || !crashed.includes(pod)) return pod;
      const script = `tail -q -n 25 ${quote([`/var/log/pods/${pod.namespace}_${pod.name}_`])}*/*/*.log`;
      const { log } = await ask(hosts.get(node.name), { log: script }, signal);
      return isFailure(log) ? pod : { ...pod, log };
    }),
  );
}
