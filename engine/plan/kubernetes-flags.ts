// Kubernetes' programs do not start with a flag, a feature gate or an admission plugin that their version has dropped.
import type { Finding, Path } from "../contracts/description.js";
import { minorOf } from "../contracts/plan.js";
import { REMOVED_GATES } from "./removed-gates.js";

export const COMPONENTS = [
  "kube-apiserver",
  "kube-controller-manager",
  "kube-scheduler",
  "kubelet",
  "kube-proxy",
] as const;
export type Component = (typeof COMPONENTS)[number];

export interface Flag {
  component: Component;
  name: string;
  value: string;
  path: Path;
}

/** Names, by the first minor version that refuses them. 22 stands for all before it too. */
export type Removed = Record<number, string>;

const LOGGING = `add-dir-header alsologtostderr log-backtrace-at log-dir log-file log-file-max-size logtostderr one-output
  skip-headers skip-log-headers stderrthreshold`;

export const REMOVED_FLAGS: Record<Component, Removed> = {
  "kube-apiserver": {
    22: "basic-auth-file kubelet-https repair-malformed-updates ssh-keyfile ssh-user",
    24: `address deserialization-cache-size enable-swagger-ui experimental-encryption-provider-config insecure-bind-address
      insecure-port port target-ram-mb`,
    25: "service-account-api-audiences",
    26: LOGGING,
    27: "master-service-namespace",
    33: "cloud-config cloud-provider",
  },
  "kube-controller-manager": {
    24: "address horizontal-pod-autoscaler-use-rest-clients port",
    25: "experimental-cluster-signing-duration",
    26: LOGGING,
    27: "enable-taint-manager pod-eviction-timeout",
    31: "horizontal-pod-autoscaler-downscale-delay horizontal-pod-autoscaler-upscale-delay",
  },
  "kube-scheduler": {
    22: "algorithm-provider scheduler-name",
    23: "policy-config-file policy-configmap use-legacy-policy-config",
    24: "address port",
    26: LOGGING,
    28: "lock-object-name lock-object-namespace",
  },
  kubelet: {
    22: "allow-privileged cadvisor-port",
    23: "seccomp-profile-root",
    24: `cni-bin-dir cni-cache-dir cni-conf-dir docker-endpoint dynamic-config-dir image-pull-progress-deadline
      network-plugin network-plugin-mtu non-masquerade-cidr`,
    25: "experimental-kernel-memcg-notification",
    26: LOGGING,
    27: "container-runtime master-service-namespace",
    30: "azure-container-registry-config",
    31: "iptables-drop-bit iptables-masquerade-bit keep-terminated-pod-volumes",
    35: "pod-infra-container-image",
  },
  "kube-proxy": { 22: "cleanup-ipvs resource-container", 26: "udp-timeout" },
};

export const REMOVED_PLUGINS: Removed = {
  22: "DenyEscalatingExec DenyExecOnPrivileged Initializers PodPreset",
  25: "PodSecurityPolicy",
  30: "SecurityContextDeny",
  31: "PersistentVolumeLabel",
};

const FIXED_PORTS: Partial<Record<Component, { flag: string; port: string }>> = {
  "kube-apiserver": { flag: "secure-port", port: "6443" },
  kubelet: { flag: "port", port: "10250" },
};

/** Those that the version no longer has. */
export function goneFrom(removed: Removed, version: string): string[] {
  return Object.entries(removed).flatMap(([minor, names]) =>
    minorOf(version) >= Number(minor) ? names.split(/\s+/) : [],
  );
}

export function checkFlags(flags: Flag[], version: string | undefined): Finding[] {
  if (!version) return [];
  return flags.flatMap(({ component, name, value, path }): Finding[] => {
    const refusal = (what: string, fix: string): Finding => ({
      path,
      message: `Kubernetes ${version} has no ${what} any more, and ${component} would not start with it.`,
      fix,
    });
    const fixed = FIXED_PORTS[component];
    if (name === fixed?.flag && value !== fixed.port) {
      const message = `${component} must stay on port ${fixed.port}, where the firewall and the gates expect it.`;
      return [{ path, message, fix: "Remove it." }];
    }
    if (goneFrom(REMOVED_FLAGS[component], version).includes(name.replaceAll("_", "-")))
      return [refusal(`flag ${name}`, "Remove it.")];
    const list = name === "feature-gates" ? { kind: "feature gate", removed: REMOVED_GATES } : undefined;
    const { kind, removed } = list ?? { kind: "admission plugin", removed: REMOVED_PLUGINS };
    if (!list && !/^((en|dis)able-admission-plugins|admission-control)$/.test(name)) return [];
    const gone = goneFrom(removed, version);
    return value
      .split(",")
      .map((item) => item.split("=")[0]?.trim() ?? "")
      .filter((item) => gone.includes(item))
      .map((item) => refusal(`${kind} ${item}`, `Take ${item} out of ${name}.`));
  });
}
