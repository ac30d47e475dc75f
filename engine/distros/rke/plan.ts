import { isPlainObject } from "es-toolkit/predicate";
import type { Objections, Settings } from "../../contracts/description.js";
import { clusterNodes, hasKubernetes, nodesIn, type NodePlan, type Plan } from "../../contracts/plan.js";
import { isOnHub } from "../../plan/hub-pulls.js";
import { networkChange } from "../../plan/network.js";
import { valueAt } from "../../spec/paths.js";
import { rangeFlagsIn } from "./flags.js";
import { idlePortSettings, pluginOf } from "./ports.js";

export function finishPlan(plan: Plan, objections: Objections): Plan {
  const { options, ...cluster } = plan.cluster;
  if (options?.adopt && (plan.target.kind !== "existing" || cluster.byHand || plan.upstream)) {
    const message = "Only Labwright's own installer adopts a cluster, and only on existing machines.";
    objections.refuse({ path: ["cluster", "adopt"], message, fix: "Remove it." }, "target.kind");
  }
  checkRanges(plan, objections);
  for (const text of idlePortSettings(cluster.settings)) objections.warn(text);
  if (plan.upstream?.includes("rke") && cluster.settings.enable_cri_dockerd === false && hasKubernetes(plan, 24)) {
    const message = `@pulumi/rke refuses a cluster without cri-dockerd, and this lab has none.`;
    objections.refuse({ path: ["upstream"], message, fix: "Remove rke from it." }, "target.kind");
  }
  // Stored plans of earlier releases have no options, and must stay equal to their lab file's.
  return { ...plan, nodes: placeIngress(plan, objections), cluster: options?.adopt ? plan.cluster : cluster };
}

/** rke takes each of these without a word, and leaves the nodes, pods and Services on the old value. */
export function obstacleOnceInstalled(installed: Plan, next: Plan): string | undefined {
  const [before, after] = [installed.cluster.settings, next.cluster.settings];
  const plugins = [before, after].map(pluginOf);
  if (plugins[0] !== plugins[1] && !plugins.includes("none")) return "change cluster.settings.network.plugin";
  if (clusterDomain(before) !== clusterDomain(after)) return "change cluster.settings.services.kubelet.cluster_domain";
  return networkChange(withRangesOfFlags(installed), next, ["pods", "services"]);
}

export function clusterDomain(settings: Settings): string {
  const domain = valueAt(settings, ["services", "kubelet", "cluster_domain"]);
  return typeof domain === "string" && domain ? domain : "cluster.local";
}

/** A stored plan may have a flag that overrules its range. */
function withRangesOfFlags(plan: Plan): Plan {
  const { pods, services } = rangeFlagsIn(plan.cluster.settings);
  const ranges = { pods: firstRange(pods[0]?.value), services: firstRange(services[0]?.value) };
  return {
    ...plan,
    network: {
      ...plan.network,
      pods: ranges.pods ?? plan.network.pods,
      services: ranges.services ?? plan.network.services,
    },
  };
}

/** The firewall, the DNS address and the certificates follow the plan, so a flag must not go against it. */
function checkRanges({ cluster, network }: Plan, objections: Objections): void {
  const flags = rangeFlagsIn(cluster.settings);
  for (const key of ["pods", "services"] as const)
    for (const { path, name } of flags[key].filter(({ value }) => firstRange(value) !== network[key])) {
      const message = `${name} would overrule network.${key}, which is ${network[key]}.`;
      const fix = `Put this range in network.${key}, and remove the flag.`;
      objections.refuse({ path: ["cluster", "settings", ...path], message, fix }, `network.${key}`);
    }
}

/** With two address families, the second follows a comma. */
function firstRange(ranges: string | undefined): string | undefined {
  return ranges?.split(",")[0];
}

/** Where the selector fits no node of the plan, its labels are set by hand, and we cannot tell which have them. */
function placeIngress({ nodes, cluster }: Plan, objections: Objections): NodePlan[] {
  const selector = valueAt(cluster.settings, ["ingress", "node_selector"]);
  if (!isPlainObject(selector) || valueAt(cluster.settings, ["ingress", "provider"]) === "none") return nodes;
  const isSelected = (node: NodePlan): boolean => {
    const labels: Record<string, string> = {
      "kubernetes.io/hostname": node.kubernetesName ?? node.name,
      "kubernetes.io/os": "linux",
      "node-role.kubernetes.io/worker": "true",
      ...Object.fromEntries(node.roles.map((role) => [`node-role.kubernetes.io/${role}`, "true"])),
      ...node.labels,
    };
    return node.ingress && Object.entries(selector).every(([key, value]) => labels[key] === String(value ?? ""));
  };
  if (nodes.some(isSelected)) return nodes.map((node) => ({ ...node, ingress: isSelected(node) }));
  objections.warn("No worker has the labels of cluster.settings.ingress.node_selector. Give them in its `labels`.");
  return nodes;
}

const PLUGIN_IMAGES: Record<string, number | undefined> = { canal: 3, calico: 3, flannel: 2, weave: 2 };

export function hubPulls(plan: Plan): number {
  const { settings } = plan.cluster;
  if ([settings.private_registries ?? []].flat().some((registry) => valueAt(registry, ["is_default"]))) return 0;
  if (!isOnHub((valueAt(settings, ["system_images", "kubernetes"]) as string | undefined) ?? "")) return 0;
  const [nodes, etcd, ingress] = [clusterNodes(plan), nodesIn(plan, "etcd"), nodesIn(plan, "ingress")];
  const plugin = PLUGIN_IMAGES[pluginOf(settings)] ?? 0;
  // Every node has rke's tools, Kubernetes and the pause image. The last are DNS, metrics and the like, once each.
  return nodes.length * (3 + plugin) + etcd.length + ingress.length + 6;
}
