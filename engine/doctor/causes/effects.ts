// What the loss of each part brings about, as IDs of causes and gates.
import type { Effects } from "../cause.js";

/** The gates that need an ordinary pod to run, on whichever node it lands. */
export const ANY_POD = [
  "workload.deployment",
  "api.aggregated",
  "storage",
  "metrics",
  "network.policy",
  "network.load-balancer",
];
const POD_TRAFFIC = ["network.pods", "dns.service", "ingress.response", "ingress.url", ...ANY_POD];
const PODS = ["pod", "network.probe", "network.plugin-missing", "network.overlay-down", "ingress.not-scheduled"];
const SERVICES = ["etcd.stopped", "api", "controllers", "scheduler", "kubelet", "kube-proxy", "api-proxy", "service"];

export const NO_POD_NETWORK: Effects = {
  here: ["network.probe", "network.forward-rejected", "network.checksum-offload"],
  anywhere: [...POD_TRAFFIC, "pod.crash-loop"],
};

export const NO_KUBELET: Effects = {
  here: ["node.not-ready", "nodes.ready", ...PODS],
  anywhere: ["ingress.url", ...ANY_POD],
};

/** A control-plane node's own services use only its own API server. */
export const NO_API_SERVER: Effects = {
  here: [
    "api.ready",
    "api.endpoint",
    "api.vip",
    "service.crashing",
    "controllers.not-working",
    "node.not-ready",
    "nodes.ready",
    ...PODS,
  ],
};

/** Every API server uses every member, so any of them can stumble. */
export const NO_ETCD_MEMBER: Effects = {
  anywhere: [
    "etcd.no-quorum",
    "etcd.members",
    "api.ready",
    "api.tokens",
    "api.objects",
    ...ANY_POD,
    "api.endpoint",
    "api.vip",
    "service.crashing",
    "cluster.not-installed",
  ],
};

export const NO_CLUSTER: Effects = {
  anywhere: [...(NO_ETCD_MEMBER.anywhere ?? []), ...(NO_API_SERVER.here ?? []), ...POD_TRAFFIC],
};

/** Nothing of the cluster works on the node. */
export const NO_NODE: Effects = {
  here: [...SERVICES, "etcd", "node.not-ready", "nodes.ready", ...PODS, "docker.socket", "ssh.forwarding"],
  anywhere: [...(NO_ETCD_MEMBER.anywhere ?? []), ...POD_TRAFFIC],
};

export function together(...all: Effects[]): Effects {
  return { here: all.flatMap(({ here }) => here ?? []), anywhere: all.flatMap(({ anywhere }) => anywhere ?? []) };
}
