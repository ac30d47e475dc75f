import { toMerged } from "es-toolkit";
import { clusterNodes, type NodePlan, type Plan, type Taint, taintsOf } from "../../contracts/plan.js";
import { toAddress, toRange } from "../../spec/ipv4.js";
import { revealAll } from "../../workstation/secrets.js";
import { toGoYaml } from "../../workstation/yaml.js";

export const INFRA_LABEL = { "node-role.kubernetes.io/infra": "true" };
// rke's 45 s is too short for a first pull on a slow disk, and a longer limit costs a quick run nothing.
export const ADDON_JOB_SECONDS = 300;

/** How rke logs in, in rke's own words. It changes from run to run, and the cluster does not change with it. */
export interface Access {
  /** By their names in Kubernetes. */
  nodes: Record<string, Account>;
  bastion_host?: Account & { address: string };
}

export interface Account {
  user: string;
  port: number;
  ssh_key_path?: string;
  ssh_agent_auth?: boolean;
}

interface NodeSettings {
  hostname_override: string;
  address: string;
  internal_address: string;
  role: string[];
  labels?: Record<string, string>;
  taints?: Taint[];
}

export type ClusterSettings = Record<string, unknown> & { nodes: NodeSettings[] };

/** What the cluster is. `overlayInterface` is the NIC for pod traffic, where it is not that of the default route. */
export function clusterSettings(plan: Plan, overlayInterface?: string): ClusterSettings {
  return revealAll(plannedSettings(plan, overlayInterface));
}

/** The same, with secrets as references. */
export function plannedSettings(plan: Plan, overlayInterface?: string): ClusterSettings {
  const { network, registry } = plan;
  const plugin = (plan.cluster.settings.network as { plugin?: string } | undefined)?.plugin ?? "canal";
  const defaults = {
    addon_job_timeout: ADDON_JOB_SECONDS,
    network: { plugin, ...(overlayInterface && { options: { [`${plugin}_iface`]: overlayInterface } }) },
    ...(plan.nodes.some((node) => node.roles.includes("infra")) && { ingress: { node_selector: INFRA_LABEL } }),
  };
  const planned = {
    cluster_name: plan.name,
    kubernetes_version: plan.cluster.release,
    nodes: clusterNodes(plan).map((node) => nodeSettings(node, plan)),
    services: {
      "kube-api": { service_cluster_ip_range: network.services },
      "kube-controller": { cluster_cidr: network.pods, service_cluster_ip_range: network.services },
      kubelet: { cluster_dns_server: clusterDnsOf(network.services) },
    },
  };
  const settings: ClusterSettings = toMerged(toMerged(defaults, plan.cluster.settings), planned);
  if (registry) {
    // rke takes the first default registry.
    const others = (settings.private_registries as unknown[] | undefined) ?? [];
    const { url, user, password } = registry;
    settings.private_registries = [{ url, user, password, is_default: true }, ...others];
  }
  return settings;
}

export function clusterDnsOf(services: string): string {
  return toAddress(toRange(services).first + 10);
}

export function renderClusterFile(settings: ClusterSettings, access: Access): string {
  const nodes = settings.nodes.map((node) => ({ ...node, ...access.nodes[node.hostname_override] }));
  return toGoYaml({ ...settings, nodes, bastion_host: access.bastion_host });
}

/** rke knows a node by one address. Nodes behind one forwarding address are told apart by their internal ones. */
function rkeAddress(node: NodePlan, plan: Plan): string {
  const isShared = plan.nodes.some((other) => other !== node && other.address === node.address);
  return isShared ? node.internalAddress : node.address;
}

function nodeSettings(node: NodePlan, plan: Plan): NodeSettings {
  const labels = { ...node.labels, ...(node.roles.includes("infra") && INFRA_LABEL) };
  return {
    hostname_override: node.kubernetesName ?? node.name,
    address: rkeAddress(node, plan),
    internal_address: node.internalAddress,
    role: [...new Set(node.roles.map((role) => (role === "infra" ? "worker" : role)))],
    ...(Object.keys(labels).length > 0 && { labels }),
    ...(node.taints && { taints: taintsOf(node) }),
  };
}
