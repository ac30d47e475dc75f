// A seat's applications. Each has an ID that can be a part of a host name, and leads only to a node of that seat.
import { createHash } from "node:crypto";
import { uniq } from "es-toolkit";
import { z } from "zod";
import { clusterNodes, ingressPortsOf, nodesIn, rancherNodes, rancherPortOf } from "../../engine/contracts/plan.js";
import { openApi } from "../../engine/kubernetes/api.js";
import { isOwnNamespace } from "../../engine/kubernetes/pods.js";
import { Refusal } from "../refusal.js";
import type { OpenLab } from "../seat.js";

export interface Target {
  node: string;
  port: number;
  hasTls: boolean;
  /** The name by which an ingress controller routes it. */
  host?: string;
}

export interface App {
  id: string;
  title: string;
  detail: string;
  target: Target;
}

const named = z.object({ name: z.string(), namespace: z.string() });
const serviceSchema = z.object({
  metadata: named,
  spec: z.object({
    ports: z.array(z.object({ port: z.number(), nodePort: z.number().optional(), protocol: z.string() })).default([]),
  }),
});
const ingressSchema = z.object({
  metadata: named,
  spec: z.object({
    rules: z.array(z.object({ host: z.string().optional() })).default([{}]),
    tls: z.array(z.object({ hosts: z.array(z.string()).default([]) })).default([]),
  }),
});

const known = new WeakMap<OpenLab["hosts"], App[]>();

export function portId({ plan }: OpenLab, node: string, port: number, hasTls = false): string {
  return `${plan.nodes.findIndex(({ name }) => name === node) + 1}${hasTls ? "s" : "p"}${port}`;
}

export async function listApps(lab: OpenLab, signal: AbortSignal): Promise<App[]> {
  const { plan, kubeconfig } = lab;
  const rancher = plan.addons?.rancher;
  const [ranchersNode, anyNode, ingressNode] = [
    rancher && rancherNodes(plan, rancher),
    clusterNodes(plan),
    nodesIn(plan, "ingress"),
  ].map((nodes) => nodes?.[0]?.name ?? "");
  const apps: App[] = [];
  if (rancher) {
    const target = {
      node: ranchersNode ?? "",
      port: rancherPortOf(plan, rancher),
      hasTls: true,
      host: rancher.hostname,
    };
    apps.push({ id: "rancher", title: "Rancher", detail: rancher.hostname, target });
  }
  const api = kubeconfig === undefined ? undefined : openApi(lab, kubeconfig);
  const [services, ingresses] = await Promise.all([
    api?.list("/api/v1/services", serviceSchema, signal),
    api?.list("/apis/networking.k8s.io/v1/ingresses", ingressSchema, signal),
  ]).finally(() => api?.close());
  for (const { metadata, spec } of (ingresses?.items ?? []).filter(
    ({ metadata }) => !isOwnNamespace(plan, metadata.namespace),
  ))
    for (const host of uniq(spec.rules.map((rule) => rule.host?.replace("*", "any")))) {
      const hasTls = spec.tls.some(({ hosts }) => hosts.includes(host ?? ""));
      const target = { node: ingressNode ?? "", port: ingressPortsOf(plan)[hasTls ? "https" : "http"], hasTls, host };
      const id = `i${createHash("sha256").update(JSON.stringify(target)).digest("hex").slice(0, 10)}`;
      apps.push({ id, title: host ?? metadata.name, detail: `Ingress ${metadata.namespace}/${metadata.name}`, target });
    }
  for (const { metadata, spec } of (services?.items ?? []).filter(
    ({ metadata }) => !isOwnNamespace(plan, metadata.namespace),
  ))
    for (const { port, nodePort, protocol } of spec.ports) {
      if (!nodePort || protocol !== "TCP") continue;
      const target = { node: anyNode ?? "", port: nodePort, hasTls: `${port}`.endsWith("443") };
      apps.push({
        id: portId(lab, target.node, nodePort, target.hasTls),
        title: metadata.name,
        detail: `NodePort ${nodePort} in ${metadata.namespace}`,
        target,
      });
    }
  known.set(lab.hosts, apps);
  return apps;
}

export async function targetOf(lab: OpenLab, id: string, signal: AbortSignal): Promise<Target> {
  const [, number, kind, port] = /^(\d+)([ps])(\d+)$/.exec(id) ?? [];
  const node = lab.plan.nodes[Number(number) - 1]?.name;
  if (node) return { node, port: Number(port), hasTls: kind === "s" };
  const find = (apps: App[] = []): Target | undefined => apps.find((app) => app.id === id)?.target;
  const target = find(known.get(lab.hosts)) ?? find(await listApps(lab, signal));
  if (!target) throw new Refusal(404, "That application is gone.");
  return target;
}
