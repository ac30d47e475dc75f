// Every file that we write on a node, as a pure function of the plan.
import { pick } from "es-toolkit";
import type { Settings } from "../../contracts/description.js";
import { hasKubernetes, isIn, type NodePlan, type Plan, type RegistryPlan } from "../../contracts/plan.js";
import type { Endpoints } from "../../contracts/target.js";
import { toAddress, toRange } from "../../spec/ipv4.js";
import { readRegistryCa } from "../../workstation/certificates.js";
import { proxyUrl } from "../../workstation/proxy.js";
import { revealAll } from "../../workstation/secrets.js";
import { toGoYaml } from "../../workstation/yaml.js";
import type { Identity } from "./identity.js";
import type { NodeRecord } from "./node-state.js";
import { DATA, SETTINGS } from "./paths.js";
import { SUPERVISOR_PORT } from "./ports.js";
import { isServer, unitOf } from "./roles.js";
import { AGENT_KEYS, ingressesOf, mergeSettings, pluginsOf } from "./settings.js";

const INFRA_LABEL = "node-role.kubernetes.io/infra";
export const CONFIG = `${SETTINGS}/config.yaml`;
const REGISTRY_CA = `${SETTINGS}/registry-ca.crt`;

export interface NodeSubject {
  plan: Plan;
  endpoints: Endpoints;
  identity: Identity;
  node: NodePlan;
  join: NodeRecord["join"];
  selinux: boolean;
  cgroupV1: boolean;
  /** The NIC for pod traffic, where it is not that of the default route. */
  overlayInterface?: string;
}

/** By path. */
export function nodeFiles(subject: NodeSubject): Record<string, string> {
  const { plan, node } = subject;
  const { proxy, registry } = plan;
  const charts = isServer(node) ? chartSettings(subject) : [];
  return {
    [CONFIG]: toYaml(config(subject)),
    ...(registry && { [`${SETTINGS}/registries.yaml`]: toYaml(registries(registry)) }),
    // containerd turns to Docker Hub itself when a mirror fails.
    ...(plan.hubMirror && {
      [`${SETTINGS}/registries.yaml`]: toYaml({ mirrors: { "docker.io": { endpoint: [plan.hubMirror] } } }),
    }),
    ...(registry?.caFile && { [REGISTRY_CA]: readRegistryCa(registry.caFile) }),
    ...(proxy && {
      [`/etc/default/${unitOf(node)}`]: `HTTP_PROXY="${proxyUrl(proxy)}"\nHTTPS_PROXY="${proxyUrl(proxy)}"\nNO_PROXY="${proxy.noProxy.join()}"\n`,
    }),
    ...(charts.length > 0 && { [`${DATA}/server/manifests/labwright-config.yaml`]: charts.map(toYaml).join("---\n") }),
  };
}

/** Nothing in it names the lab's other nodes but the one it joins through, so growing restarts nobody. */
function config(subject: NodeSubject): Settings {
  const { plan, identity, node, join, selinux, cgroupV1 } = subject;
  const [user, password] = isServer(node) ? ["server", identity.token] : ["node", identity.agentToken];
  const planned = {
    ...(join && { server: `https://${join.address}:${SUPERVISOR_PORT}` }),
    // With the CA's hash, a node sends its token to no other cluster.
    token: join ? `${join.caHash}::${user}:${password}` : password,
    "node-name": node.name,
    "node-ip": node.internalAddress,
    ...(selinux && { selinux }),
    ...(cgroupV1 && hasKubernetes(plan, 35) && { "kubelet-arg": ["fail-cgroupv1=false"] }),
  };
  const { settings } = plan.cluster;
  return isServer(node)
    ? mergeSettings({ ...planned, ...serverSettings(subject) }, settings)
    : mergeSettings(planned, pick(settings, AGENT_KEYS));
}

function serverSettings({ plan: { network }, endpoints, identity, node }: NodeSubject): Settings {
  const endpoint = endpoints.api ? [new URL(`https://${endpoints.api}`).hostname] : [];
  return {
    "agent-token": identity.agentToken,
    "advertise-address": node.internalAddress,
    "tls-san": [node.address, `${node.name}.${network.domain}`, ...endpoint],
    "cluster-cidr": network.pods,
    "service-cidr": network.services,
    "cluster-dns": toAddress(toRange(network.services).first + 10),
    ...(!isIn(node, "etcd") && { "disable-etcd": true }),
    ...(!isIn(node, "controlplane") && {
      "disable-apiserver": true,
      "disable-controller-manager": true,
      "disable-scheduler": true,
    }),
    ...(!isIn(node, "worker") && { "node-taint": ["CriticalAddonsOnly=true:NoExecute"] }),
  };
}

/** A mirror of Docker Hub, since `system-default-registry` takes no path. */
function registries({ url, user, password, caFile }: RegistryPlan): Settings {
  const [host = "", ...path] = url.split("/");
  const rewrite = path.length > 0 ? { "^(.*)$": `${path.join("/")}/$1` } : undefined;
  const access = {
    ...(user && { auth: { username: user, password } }),
    ...(caFile && { tls: { ca_file: REGISTRY_CA } }),
  };
  return { mirrors: { "docker.io": { endpoint: [`https://${host}`], rewrite } }, configs: { [host]: access } };
}

/** Values for the charts that RKE2 brings. */
function chartSettings({ plan, overlayInterface }: NodeSubject): Settings[] {
  const nodeSelector = { [INFRA_LABEL]: "true" };
  const ingresses = plan.nodes.some(({ roles }) => roles.includes("infra")) ? ingressesOf(plan) : [];
  const values = {
    canal: overlayInterface &&
      pluginsOf(plan.cluster.settings).includes("canal") && { flannel: { iface: overlayInterface } },
    "ingress-nginx": ingresses.includes("ingress-nginx") && { controller: { nodeSelector } },
    traefik: ingresses.includes("traefik") && { nodeSelector },
  };
  return Object.entries(values)
    .filter(([, own]) => own)
    .map(([chart, own]) => ({
      apiVersion: "helm.cattle.io/v1",
      kind: "HelmChartConfig",
      metadata: { name: `rke2-${chart}`, namespace: "kube-system" },
      spec: { valuesContent: toYaml(own) },
    }));
}

function toYaml(value: unknown): string {
  return toGoYaml(revealAll(value));
}
