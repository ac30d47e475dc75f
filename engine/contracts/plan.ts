import type { AddonsPlan, RancherPlan } from "./addons.js";
import type { ProvisioningPlan } from "./provisioning.js";
import type { Secret } from "./secret.js";
import type { ServicesPlan } from "./services.js";

export const ROLES = ["etcd", "controlplane", "worker", "infra"] as const;
export type Role = (typeof ROLES)[number];

/** The providers that can take the place of our machines, and of our installer. */
export const UPSTREAMS = ["vsphere", "rke"] as const;
export type Upstream = (typeof UPSTREAMS)[number];

export interface Size {
  cpus: number;
  memoryMiB: number;
  diskGiB: number;
}

export interface NodePlan {
  /** The hostname, the Kubernetes node name and the machine's name. */
  name: string;
  /** Its name in Kubernetes, where an adopted cluster has another. */
  kubernetesName?: string;
  /** Where SSH and users reach the node. */
  address: string;
  /** Where the other nodes reach it. Equal to `address` unless the lab file says otherwise. */
  internalAddress: string;
  /** Empty for a prepared spare. */
  roles: Role[];
  /** Whether the ingress controller runs here: on infra nodes if the lab has any, else on workers. */
  ingress: boolean;
  /** Both are absent where the node has none. A taint is written as for kubectl: `KEY[=VALUE]:EFFECT`. */
  labels?: Record<string, string>;
  taints?: string[];
  size: Size;
  /** Empty disks beside the system's. Absent where the node has none. */
  disksGiB?: number[];
  /** The least that the distro accepts, where that depends on the node's roles. */
  smallest?: Size;
  mac?: string;
  /** Overrides the target's login for this node. */
  ssh?: { port?: number; user?: string; keyFile?: string; hostKey?: string };
}

/** `nodes` is every node of the lab, spares included. */
export type NodeGroup = "etcd" | "controlplane" | "worker" | "ingress" | "nodes";

export interface PortRule {
  /** `any` opens every protocol and port. `ipip` is IP protocol 4. Neither has a port. */
  protocol: "tcp" | "udp" | "ipip" | "any";
  port?: number;
  /** The end of a range that starts at `port`. */
  lastPort?: number;
  on: NodeGroup[];
  from: (NodeGroup | "pods" | "anywhere")[];
  /** More senders, which are no nodes of the lab. */
  addresses?: string[];
  purpose: string;
  /** The cluster itself closes it to its nodes, so no probe is sent. */
  unprobed?: boolean;
}

export type IngressPorts = Record<"http" | "https", number>;

/** The purpose of the port through which RKE2's nodes join. */
export const SUPERVISOR = "RKE2 supervisor";

export interface NetworkPlan {
  /** Absent where the machines already have addresses and the lab file names no subnet. */
  subnet?: string;
  gateway?: string;
  /** The addresses are reservations on the network's DHCP server. */
  dhcp: boolean;
  dns: string[];
  ntp: string[];
  domain: string;
  pods: string;
  services: string;
}

export interface ClusterPlan {
  kind: string;
  /** The exact version of Kubernetes, such as `1.30.3`, or of OKD. Absent for `none`. */
  version?: string;
  /** The minor version of Kubernetes, such as `1.34`, where `version` is not Kubernetes's. */
  kubernetes?: string;
  /** The same version as the installer spells it, such as `v1.30.3-rancher1-1`. */
  release?: string;
  /** Passed to the installer: the user's settings over those that the target supplies. May hold Secrets. */
  settings: Record<string, unknown>;
  /** The distro's own keys of `cluster`. May hold Secrets. */
  options?: Record<string, unknown>;
  /** The nodes are prepared for it, and the student runs the installer. */
  byHand?: true;
  /** Of CoreDNS's Service and ConfigMap, where they are not `kube-dns` and `coredns`. */
  dnsName?: string;
  /** Read it with `namesOf`. The key is a stored format. */
  openshift?: ClusterNames;
}

/** For a cluster that is reached by names of its own, as OpenShift is. */
export interface ClusterNames {
  /** A name in every API server's certificate. */
  apiName: string;
  apiPort: number;
  /** Routes have their hosts under it. */
  appsDomain: string;
  console: string;
  /** The floating addresses of a cluster that operators run. Absent on 3.11. */
  vips?: { api: string; ingress: string };
}

/** What a distro wants of the baseline, beyond what every node gets. */
export type HostNeed = "full-hostname" | "selinux" | "network-manager" | "tar";

export interface ProxyPlan {
  /** Without credentials. */
  url: string;
  user?: string;
  password?: Secret;
  /** Complete: loopback, every node's names and addresses, the lab's ranges and domains, and the user's additions. */
  noProxy: string[];
}

export interface RegistryPlan {
  /** Host, optional port and optional path, with no scheme and no trailing slash. */
  url: string;
  user?: string;
  password?: Secret;
  caFile?: string;
}

export interface ImageCachePlan {
  /** Takes the place of Docker Hub. */
  upstream?: string;
  user?: string;
  token?: Secret;
}

export const IMAGE_CACHE_PORT = 5000;

export interface GatesPlan {
  /** Any image with BusyBox. */
  image: string;
  timeoutSeconds: number;
  /** The user has set that time, so it runs from the start and not from the last progress. */
  hardTimeout?: true;
  run: "always" | "changes";
  /** Gate IDs, or their first part, that the user has turned off. */
  skip: string[];
}

/** What goes into the marks of a lab that is one of many. */
export interface CopyLabels {
  /** An ISO 8601 time, after which `reap` may remove the lab. */
  expires?: string;
  /** The ID of the class that it is a seat of. */
  class?: string;
  /** Chosen ahead where something must carry it before the lab has any state. */
  labId?: string;
}

/** Everything about a lab, as plain JSON. Paths in it are absolute. */
export interface Plan<Settings = Record<string, unknown>> {
  name: string;
  target: { kind: string } & Settings;
  os: string;
  /** The non-root account that the baseline makes on every node. */
  user: string;
  nodes: NodePlan[];
  network: NetworkPlan;
  ports: PortRule[];
  cluster: ClusterPlan;
  hostNeeds?: HostNeed[];
  /** Present where the machines start empty and boot an ISO. A helper machine with `helperOs` may have to build it. */
  media?: { helperOs: string };
  /** The exact version, such as `26.1.5`. Absent where the lab has no Docker. */
  docker?: string;
  gates: GatesPlan;
  /** Absent where the lab has none. */
  addons?: AddonsPlan;
  /** Each of these three is absent where the lab has none. */
  services?: ServicesPlan;
  /** The control-plane nodes get the clients of the cluster. */
  tools?: true;
  provisioning?: ProvisioningPlan;
  /** IDs of causes, or their first part, that only warn in preflight. */
  preflight?: { skip: string[] };
  proxy?: ProxyPlan;
  registry?: RegistryPlan;
  /** What the lab file says of a class's cache of Docker Hub. Absent where it says nothing. */
  imageCache?: ImageCachePlan | false;
  /** On a seat, the URL of that cache. */
  hubMirror?: string;
  /** On the cache's own lab, the addresses of the seats. */
  servesImagesTo?: string[];
  /** Base URLs that take the place of the system's and Docker's package repositories. */
  mirrors: { os?: string; docker?: string };
  /** Absent where the lab has none. */
  upstream?: Upstream[];
  terms?: CopyLabels;
  warnings: string[];
}

export function isIn(node: NodePlan, group: NodeGroup): boolean {
  if (group === "nodes") return true;
  if (group === "ingress") return node.ingress;
  if (group === "worker") return node.roles.includes("worker") || node.roles.includes("infra");
  return node.roles.includes(group);
}

export function nodesIn(plan: Pick<Plan, "nodes">, group: NodeGroup): NodePlan[] {
  return plan.nodes.filter((node) => isIn(node, group));
}

export function installsCluster({ cluster }: Pick<Plan, "cluster">): boolean {
  return cluster.version !== undefined && !cluster.byHand;
}

/** Every node but the spares. */
export function clusterNodes(plan: Pick<Plan, "nodes">): NodePlan[] {
  return plan.nodes.filter((node) => node.roles.length > 0);
}

/** Those that serve it. */
export function rancherNodes(plan: Pick<Plan, "nodes">, { node }: RancherPlan): NodePlan[] {
  return node ? plan.nodes.filter(({ name }) => name === node) : nodesIn(plan, "ingress");
}

export function namesOf({ cluster }: Pick<Plan, "cluster">): ClusterNames | undefined {
  return cluster.openshift;
}

export function apiPortOf(plan: Pick<Plan, "cluster">): number {
  return namesOf(plan)?.apiPort ?? 6443;
}

export function totalDiskGiB({ size, disksGiB = [] }: NodePlan): number {
  return disksGiB.reduce((sum, disk) => sum + disk, size.diskGiB);
}

/** VMware takes memory in steps of 4 MiB. */
export function vmMemoryMiB({ memoryMiB }: Size): number {
  return Math.ceil(memoryMiB / 4) * 4;
}

export function usesCalico({ ports }: Pick<Plan, "ports">): boolean {
  return ports.some(({ purpose }) => purpose.startsWith("Calico"));
}

/** Where the ingress nodes take requests. */
export function ingressPortsOf({ ports }: Pick<Plan, "ports">): IngressPorts {
  const portFor = (purpose: string): number | undefined => ports.find((row) => row.purpose === purpose)?.port;
  return { http: portFor("HTTP ingress") ?? 80, https: portFor("HTTPS ingress") ?? 443 };
}

/** The container has the usual one, whatever the cluster's ingress has. */
export function rancherPortOf(plan: Pick<Plan, "ports">, { node }: RancherPlan): number {
  return node ? 443 : ingressPortsOf(plan).https;
}

/** The node's own hostname. */
export function hostnameOf(plan: Pick<Plan, "hostNeeds" | "network">, { name }: Pick<NodePlan, "name">): string {
  return plan.hostNeeds?.includes("full-hostname") ? `${name}.${plan.network.domain}` : name;
}

export function kubeNameOf(plan: Pick<Plan, "hostNeeds" | "network" | "nodes">, name: string): string {
  return plan.nodes.find((node) => node.name === name)?.kubernetesName ?? hostnameOf(plan, { name });
}

/** Whether the cluster's Kubernetes is 1.`minor` or later. */
export function hasKubernetes({ cluster }: Pick<Plan, "cluster">, minor: number): boolean {
  return minorOf(cluster.kubernetes ?? cluster.version ?? "") >= minor;
}

export interface Taint {
  key: string;
  value?: string;
  effect: string;
}

export function taintsOf({ taints = [] }: Pick<NodePlan, "taints">): Taint[] {
  return taints.map((text) => {
    const [, key = "", value, effect = ""] = /^([^=:]*)(?:=([^:]*))?:(.*)$/.exec(text) ?? [];
    return { key, ...(value && { value }), effect };
  });
}

export function minorOf(version: string): number {
  return Number(version.split(".")[1]);
}
