/** What RKE2 needs in a guest, which shares the workstation's disk and kernel. */
export function rke2Settings(): Record<string, unknown> {
  return {
    "kubelet-arg": ["eviction-hard=nodefs.available<1%,imagefs.available<1%", "image-gc-high-threshold=100"],
    // Connection tracking is sized for the whole kernel, which is not the guest's to change.
    "kube-proxy-arg": [
      "conntrack-max-per-core=0",
      "conntrack-tcp-timeout-established=0s",
      "conntrack-tcp-timeout-close-wait=0s",
    ],
  };
}
