import { mapValues, omit } from "es-toolkit";
import { type NodeLayout, type Service, tracesOutside } from "../../contracts/node-layout.js";
import type { NodePlan, Plan } from "../../contracts/plan.js";
import { quote } from "../../host/commands.js";
import { parseRkeState, type RkeState } from "./state.js";

export const CERTIFICATES = "/etc/kubernetes/ssl";

const CONTROL_PLANE: Service[] = [
  { part: "api", name: "kube-apiserver" },
  { part: "controllers", name: "kube-controller-manager" },
  { part: "scheduler", name: "kube-scheduler" },
];
const CONTAINERS = "etcd kube-apiserver kube-controller-manager kube-scheduler kubelet kube-proxy nginx-proxy";

const inspect = (format: string): string =>
  `docker container inspect --format ${quote([format])} ${CONTAINERS} 2>/dev/null | sed 's,^/,,'`;

export const layout: NodeLayout = {
  servicesOn,
  docker: "tunnel",
  listServices: inspect("{{.Name}} {{.State.Status}} {{.RestartCount}} {{.State.ExitCode}} {{.State.StartedAt}}"),
  listProxies: `${inspect('{{$name := .Name}}{{range .Config.Env}}{{$name}} {{.}}{{"\\n"}}{{end}}')} | grep -iE '^[^ ]+ (https?|no)_proxy='`,
  showLog: (service) => `docker logs --tail 60 ${quote([service])}`,
  start: (service) => control("start", service),
  halt: (how, service) => control(how === "stop" ? "stop -t 2" : "pause", service),
  // The container has the data folder under another path.
  snapshotEtcd: (path) =>
    `docker exec etcd etcdctl snapshot save /var/lib/rancher/etcd/snapshot.db && mv /var/lib/etcd/snapshot.db ${quote([path])}`,
  certificates: CERTIFICATES,
  certificateFiles: "*.pem",
  caFile: `${CERTIFICATES}/kube-ca.pem`,
  etcdData: "/var/lib/etcd",
  // kubeadm, K3s and RKE2 use some of the folders that `remove` empties.
  otherInstallers: tracesOutside("/etc/kubernetes/ssl"),
  reader: {
    caFile: `${CERTIFICATES}/kube-ca.pem`,
    certFile: `${CERTIFICATES}/kube-controller-manager.pem`,
    keyFile: `${CERTIFICATES}/kube-controller-manager-key.pem`,
  },
  firstImages,
  stateFile: "cluster.rkestate",
  certificatesIn: (state) => certificatesIn(parseRkeState(state)),
};

export function certificatesIn({ desiredState }: RkeState): { ca: string; others: Record<string, string> } {
  const all = mapValues(desiredState.certificatesBundle, (entry) =>
    String((entry as { certificatePEM?: string }).certificatePEM),
  );
  return { ca: all["kube-ca"] ?? "", others: omit(all, ["kube-ca"]) };
}

function control(command: string, service: string): string {
  const name = quote([service]);
  return `{ docker unpause ${name} >/dev/null 2>&1 || true; } && docker ${command} ${name} >/dev/null`;
}

function servicesOn({ roles }: NodePlan): Service[] {
  if (roles.length === 0) return [];
  return [
    ...(roles.includes("etcd") ? [{ part: "etcd", name: "etcd" } as const] : []),
    ...(roles.includes("controlplane") ? CONTROL_PLANE : [{ part: "api-proxy", name: "nginx-proxy" } as const]),
    { part: "kubelet", name: "kubelet" },
    { part: "kube-proxy", name: "kube-proxy" },
  ];
}

function firstImages({ cluster, registry }: Plan): string[] {
  const named = (cluster.settings.system_images ?? {}) as Record<string, string | undefined>;
  // The release v1.30.3-rancher1-1 runs the image v1.30.3-rancher1.
  const tag = String(cluster.release).replace(/-\d+$/, "");
  const others = (cluster.settings.private_registries ?? []) as { url: string; is_default?: boolean }[];
  const mirror = registry ?? others.find((other) => other.is_default);
  const kubernetes = named.kubernetes ?? `${mirror ? `${mirror.url}/` : ""}rancher/hyperkube:${tag}`;
  return [kubernetes, ...(named.alpine ? [named.alpine] : [])];
}
