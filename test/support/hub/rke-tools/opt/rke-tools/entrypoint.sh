#!/bin/bash
# Rancher's starts cri-dockerd here. The guest's containerd takes its place, with Docker's mirror.
set -eu
node=/proc/1/root
case $1 in
  kubelet)
    [ "$RKE_KUBELET_CRIDOCKERD" = true ]
    ln -sfn $node/var/lib/containerd /var/lib/containerd
    mkdir -p $node/etc/containerd/certs.d/docker.io
    jq -r '"[host.\"\(."registry-mirrors"[]?)\"]"' $node/etc/docker/daemon.json >$node/etc/containerd/certs.d/docker.io/hosts.toml
    set -- "$@" --container-runtime-endpoint=unix:///run/containerd/containerd.sock \
      '--eviction-hard=nodefs.available<1%,imagefs.available<1%' --image-gc-high-threshold=100
    ;;
  # The guest shares its kernel.
  kube-proxy) set -- "$@" --conntrack-max-per-core=0 --conntrack-tcp-timeout-{established,close-wait}=0s ;;
esac
exec /opt/rke-tools/bundled-entrypoint.sh "$@"
