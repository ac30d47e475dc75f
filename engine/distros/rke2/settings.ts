// What cluster.settings may hold, and what it means for the rest of the plan.
import { mergeWith } from "es-toolkit/object";
import type { Settings } from "../../contracts/description.js";
import { hasKubernetes, type Plan } from "../../contracts/plan.js";

const words = (text: string): string[] => text.trim().split(/\s+/);
const COMPONENTS = words(
  "kube-apiserver kube-controller-manager kube-scheduler kube-proxy etcd cloud-controller-manager",
);

/** The flags that agents and servers both have, from pkg/cli/cmds of 1.36. */
export const AGENT_KEYS = [
  ...words(`config debug v vmodule log alsologtostderr data-dir token token-file server node-name with-node-id node-label
    node-taint node-ip node-external-ip node-internal-dns node-external-dns image-credential-provider-bin-dir
    image-credential-provider-config container-runtime-endpoint disable-default-registry-endpoint nonroot-devices
    default-runtime private-registry resolv-conf kubelet-arg kube-proxy-arg protect-kernel-defaults snapshotter selinux
    lb-server-port airgap-extra-registry bind-address enable-pprof pause-image runtime-image kubelet-path
    cloud-provider-name cloud-provider-config node-name-from-cloud-provider-metadata profile audit-policy-file
    pod-security-admission-config-file control-plane-resource-requests control-plane-resource-limits
    control-plane-probe-configuration`),
  ...COMPONENTS.flatMap((name) => [`${name}-image`, `${name}-extra-mount`, `${name}-extra-env`]),
];

export const SERVER_KEYS = [
  ...AGENT_KEYS,
  ...words(`cni ingress-controller enable-servicelb prime advertise-address tls-san tls-san-security disable-agent
    cluster-cidr service-cidr cluster-reset cluster-reset-restore-path cluster-dns cluster-domain write-kubeconfig
    write-kubeconfig-mode write-kubeconfig-group write-kubeconfig-name kube-apiserver-arg etcd-arg kube-scheduler-arg
    kube-controller-manager-arg kube-cloud-controller-manager-arg datastore-endpoint datastore-cafile datastore-certfile
    datastore-keyfile disable disable-scheduler disable-cloud-controller disable-kube-proxy disable-apiserver
    disable-controller-manager disable-etcd etcd-disable-snapshots etcd-expose-metrics embedded-registry
    supervisor-metrics system-default-registry egress-selector-mode agent-token agent-token-file secrets-encryption
    secrets-encryption-provider service-node-port-range helm-job-image helm-controller-arg servicelb-namespace etcd-s3`),
  ...words("schedule-cron reconcile-interval retention dir name compress").map((end) => `etcd-snapshot-${end}`),
  ...words(`access-key bucket bucket-lookup-type config-secret endpoint endpoint-ca folder insecure proxy region
    secret-key session-token skip-ssl-verify timeout retention`).map((end) => `etcd-s3-${end}`),
];

/** Lists that Labwright adds to. */
const SHARED_LISTS = /^(tls-san|node-label|node-taint|.*-arg)$/;

/** RKE2 takes one value for a list of one. */
export function listAt(settings: Settings, key: string): unknown[] {
  return [settings[key] ?? []].flat();
}

export function mergeSettings(base: Settings, over: Settings): Settings {
  return mergeWith({ ...base }, over, (first: unknown, second: unknown, key) =>
    SHARED_LISTS.test(key) ? [first ?? [], second ?? []].flat() : second,
  );
}

/** Multus comes first where it is used, and the plugin that makes the pod network last. */
export function pluginsOf(settings: Settings): string[] {
  return choicesAt(settings, "cni", "canal");
}

export function usualIngress(plan: Pick<Plan, "cluster">): string {
  return hasKubernetes(plan, 36) ? "traefik" : "ingress-nginx";
}

/** RKE2 keeps the controller that a cluster has, though a later version has another by default. */
export function keepingNginx(plan: Plan): Plan {
  if (plan.cluster.settings["ingress-controller"] || usualIngress(plan) === "ingress-nginx") return plan;
  const settings = { ...plan.cluster.settings, "ingress-controller": "ingress-nginx" };
  return { ...plan, cluster: { ...plan.cluster, settings } };
}

export function ingressesOf(plan: Pick<Plan, "cluster">): string[] {
  return choicesAt(plan.cluster.settings, "ingress-controller", usualIngress(plan)).filter((name) => name !== "none");
}

export function choicesAt(settings: Settings, key: string, ...usual: string[]): string[] {
  const chosen = listAt(settings, key).flatMap((entry) => String(entry).split(","));
  return chosen.length > 0 ? chosen : usual;
}

export function clusterDomain(settings: Settings): string {
  const domain = settings["cluster-domain"];
  return typeof domain === "string" && domain ? domain : "cluster.local";
}
