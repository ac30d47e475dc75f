import type { IngressPorts } from "../../../contracts/plan.js";
import { ingressManifests } from "./ingress-addon.js";

/** The versions that conda-forge builds and rke accepts. */
export const KUBERNETES_VERSIONS = ["1.30.3", "1.31.4", "1.32.3"];

// `.invalid` never resolves, so a missing image fails at once instead of being pulled from a stranger.
export const REPOSITORY = "images.invalid/labwright";

export const PROBE_IMAGE = `${REPOSITORY}/busybox:1`;

// The disk is the workstation's, and a collected image of ours could not be pulled again.
const KUBELET = { "eviction-hard": "nodefs.available<1%,imagefs.available<1%", "image-gc-high-threshold": "100" };
// Connection tracking is sized for the whole kernel, which is not the guest's to change.
const KUBE_PROXY = {
  "conntrack-max-per-core": "0",
  "conntrack-tcp-timeout-established": "0s",
  "conntrack-tcp-timeout-close-wait": "0s",
};

export interface LocalLab {
  name: string;
  version: string;
  gateway: string;
  dns: string[];
  ingressRole: "worker" | "infra";
  ingressPorts: IngressPorts;
}

/** Points rke at the images that every local guest holds, with the settings that an air-gapped user would use. */
export function rkeSettings(lab: LocalLab): Record<string, unknown> {
  const tools = `${REPOSITORY}/tools:v0.1.114`;
  return {
    // There is no package of cri-dockerd, so kubelet talks to the guest's containerd.
    enable_cri_dockerd: false,
    system_images: {
      kubernetes: `${REPOSITORY}/kubernetes:v${lab.version}-rancher1`,
      etcd: `${REPOSITORY}/etcd:v3.5.16`,
      alpine: tools,
      nginx_proxy: tools,
      cert_downloader: tools,
      kubernetes_services_sidecar: tools,
      flannel: tools,
      flannel_cni: tools,
      coredns: `${REPOSITORY}/coredns:1`,
      coredns_autoscaler: tools,
      pod_infra_container: `${REPOSITORY}/pause:1`,
    },
    network: { plugin: "flannel" },
    dns: { provider: "coredns", upstreamnameservers: lab.dns.length > 0 ? lab.dns : [lab.gateway] },
    ingress: { provider: "none" },
    monitoring: { provider: "none" },
    addons: ingressManifests(lab, { controller: `${REPOSITORY}/traefik:3`, tools }),
    services: {
      // Scheduled snapshots would cost every run of rke 5 s a node.
      etcd: { snapshot: false, backup_config: { enabled: false } },
      kubelet: {
        extra_args: { "container-runtime-endpoint": "unix:///run/containerd/containerd.sock", ...KUBELET },
        extra_binds: ["/var/lib/containerd:/var/lib/containerd:rslave"],
      },
      kubeproxy: { extra_args: KUBE_PROXY },
    },
  };
}

/** What rke needs in a guest even with Rancher's own images. */
export function guestSettings(): Record<string, unknown> {
  return { services: { kubelet: { extra_args: KUBELET }, kubeproxy: { extra_args: KUBE_PROXY } } };
}
