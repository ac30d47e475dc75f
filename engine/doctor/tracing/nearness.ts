// How near a difference is to what fails. Both are sorted into the parts of a cluster, by the words in them.
import { intersection, uniq } from "es-toolkit";
import { isTurnedOff as isAmong } from "../../gates/runner.js";
import type { Kind } from "../description/description.js";
import type { Difference, ErrorLine } from "../inspection/inspection.js";

const WORDS = {
  runtime: /docker|containerd|runc|crio|libseccomp/i,
  etcd: /etcd/i,
  api: /apiserver|kube-api|service-?account-token|kube-ca|nginx-proxy|rke2|encryption|FlowSchema|PriorityLevel|Service default\/kubernetes/i,
  admission: /webhook|admission|APIService|ResourceQuota|LimitRange|PriorityClass|^Namespace /i,
  controllers: /controller-manager|system:controller:|-controller\b/i,
  scheduler: /schedul|^Node /i,
  kubelet: /kubelet|kube-node|system:node|^Node |rke2|origin-node|hostname|cgroup/i,
  network:
    /cni|flannel|canal|calico|cilium|weave|NetworkPolicy|iptables|xtables|nft|\/ip$|ufw|firewalld|NetworkManager|netplan/i,
  services: /kube-proxy|node-proxier|iptables|xtables|nft|conntrack|-[AIj] KUBE-|Service default\/kubernetes/i,
  dns: /dns|resolv|\/hosts$|nsswitch/i,
  ingress: /ingress|traefik|router|portmap|HOSTPORT/i,
  storage: /local-path|StorageClass/i,
  metrics: /metrics/i,
  policy: /kube-router|KUBE-ROUTER/i,
  balancer: /load-balancer|kube-vip/i,
  login: /ssh|sudo|\/pam|\/passwd$|\/group$/i,
};
type Part = keyof typeof WORDS;

const ACT_EVERYWHERE: Part[] = ["etcd", "api", "controllers", "scheduler"];
// One of these that is only added changes nothing for what already ran.
const INERT = /^(Secret|ConfigMap|ServiceAccount|Namespace|(Cluster)?Role(Binding)?) /;
const OF_NETWORK: Kind[] = ["device", "route", "neighbour", "rule", "setting"];

/** By the start of a gate's or a cause's ID: the parts that can make it fail, the likeliest first. */
const DEPENDS_ON: Record<string, Part[]> = {
  "network.probe": ["network", "runtime", "kubelet", "admission", "api"],
  "network.policy": ["policy", "network", "runtime"],
  "network.load-balancer": ["balancer", "network", "services", "runtime"],
  storage: ["storage", "controllers", "scheduler", "kubelet", "runtime"],
  metrics: ["metrics", "kubelet", "runtime", "network"],
  network: ["network", "services"],
  docker: ["runtime"],
  ssh: ["login", "runtime"],
  etcd: ["etcd", "runtime", "network"],
  "api.aggregated": ["metrics", "admission", "network", "services"],
  "api.objects": ["admission", "api"],
  api: ["api", "etcd", "runtime", "network"],
  "api-proxy": ["api", "runtime"],
  nodes: ["kubelet", "runtime", "network", "api"],
  node: ["kubelet", "runtime", "network", "api"],
  kubelet: ["kubelet", "runtime"],
  "kube-proxy": ["services", "runtime"],
  controllers: ["controllers", "runtime", "admission"],
  scheduler: ["scheduler", "runtime"],
  workload: ["scheduler", "controllers", "admission", "kubelet", "runtime", "network"],
  dns: ["dns", "services", "network", "controllers"],
  ingress: ["ingress", "services", "network", "controllers"],
  service: ["runtime"],
  pod: ["network", "services", "dns"],
  names: ["dns"],
  kernel: ["network"],
};

/** What has happened to it. What fails by itself, or is only new, is seldom where it began. */
const HOW: Record<Difference["how"], number> = { stopped: 4, gone: 3, damaged: 3, changed: 2, new: 0, failed: -3 };
/** Nothing changes a file or an object by itself, while a device goes with its program and a route with its device. */
const DEPTH: Record<Kind, number> = {
  ...{ file: 3, object: 3, mount: 3, unit: 2, container: 2 },
  ...{ setting: 2, device: 2, rule: 1, route: 0, neighbour: 0 },
};
const SOURCE: Record<Difference["source"], number> = { error: 2, check: 2, record: 1, peers: -1 };
const WEIGHT = { named: 5, ownWords: 5, likeliest: 4, possible: 2, remote: 1, sameNode: 3, otherNode: -5 };

export interface Symptom {
  /** Of a cause, or of the gates that nothing explains. */
  ids: string[];
  nodes: string[];
  summary: string;
}

/** Undefined where nothing links the two. */
export function nearness(difference: Difference, symptom: Symptom, errors: ErrorLine[]): number | undefined {
  const { kind, nodes, how, source } = difference;
  const parts = partsOf(difference);
  const possible = symptom.ids.map(
    (id) => Object.entries(DEPENDS_ON).find(([start]) => isAmong(id, [start]))?.[1] ?? [],
  );
  const isNamed = source === "error" || namingError(difference, errors) !== undefined;
  // A cause such as a crash says in its own words what has crashed.
  const own = symptom.ids.some((id) => isAmong(id, ["service", "pod"])) ? partsIn(symptom.summary) : [];
  const link = Math.max(
    // Any part may depend on a service's flags.
    kind === "container" && how === "changed" && source === "record" && parts.length > 0 ? WEIGHT.remote : 0,
    intersection(parts, own).length > 0 ? WEIGHT.ownWords : 0,
    ...possible.map(([first, ...rest]) =>
      first && parts.includes(first) ? WEIGHT.likeliest : intersection(parts, rest).length > 0 ? WEIGHT.possible : 0,
    ),
  );
  const isInert = kind === "object" && how === "new" && INERT.test(difference.name);
  if ((link === 0 || isInert) && !isNamed) return undefined;
  const place =
    nodes.length === 0 || symptom.nodes.length === 0
      ? 0
      : intersection(nodes, symptom.nodes).length > 0
        ? WEIGHT.sameNode
        : intersection(parts, ACT_EVERYWHERE).length > 0
          ? 0
          : WEIGHT.otherNode;
  const blocks = kind === "rule" && how === "new" && /DROP|REJECT|drop|reject|NAT/.test(difference.name);
  const diverts = kind === "route" && how === "new";
  return (
    link + place + (isNamed ? WEIGHT.named : 0) + (blocks || diverts ? 4 : HOW[how]) + DEPTH[kind] + SOURCE[source]
  );
}

/** An error of something that fails now, in which the thing's name stands. */
export function namingError({ kind, name, nodes, summary }: Difference, errors: ErrorLine[]): ErrorLine | undefined {
  const last = name.replace(/^.*[/ ]/, "");
  const names = {
    file: [name, `"${last}"`],
    object: [`"${last}"`, `'${last}'`, ` ${name.replace(/^\S+ /, "")} `, ...(summary.match(/(?<=webhook )\S+/) ?? [])],
    container: summary.match(/--[\w-]+|(?<==)\/\S+\w/g) ?? [],
  }[kind as string];
  return errors.find(
    ({ node, line, isCurrent }) =>
      isCurrent && (!node || nodes.length === 0 || nodes.includes(node)) && names?.some((text) => line.includes(text)),
  );
}

/** The errors of what fails, the most telling first. */
export function errorsOf({ nodes, ids }: Symptom, errors: ErrorLine[]): ErrorLine[] {
  const likeliest = uniq(
    ids.flatMap((id) => Object.entries(DEPENDS_ON).find(([start]) => isAmong(id, [start]))?.[1][0] ?? []),
  );
  return errors.filter(
    ({ node = "", from, isCurrent }) =>
      isCurrent &&
      !from.startsWith("the gate") &&
      (nodes.includes(node) || intersection(partsIn(from), likeliest).length > 0),
  );
}

function partsOf({ kind, name, summary, readers = [] }: Difference): Part[] {
  if (kind === "file") return partsIn([name, ...readers].join(" "));
  if (kind === "container") return partsIn(`${name} ${summary.match(/--[\w-]+/g)?.join(" ")}`);
  if (kind === "mount") return ["runtime", "kubelet", "etcd", ...partsIn(name)];
  return [...(OF_NETWORK.includes(kind) && name !== "hostname" ? (["network"] as const) : []), ...partsIn(name)];
}

function partsIn(text: string): Part[] {
  return (Object.keys(WORDS) as Part[]).filter((part) => WORDS[part].test(text));
}
