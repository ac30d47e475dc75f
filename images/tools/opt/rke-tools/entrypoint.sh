#!/bin/bash
# Starts a Kubernetes component for rke: its name, then its flags.
set -eu
case $1 in
  kubelet | kube-proxy)
    /opt/rke-tools/guard-kernel
    # Without CAP_SYS_RESOURCE the score cannot be lowered, and nothing may raise the kernel's file limit.
    echo -999 2>/dev/null >/proc/self/oom_score_adj || set -- "$@" --oom-score-adj=0
    ;;
  # After a boot it would exit, and start afresh, since it asks an API server that has not yet read the roles.
  kube-controller-manager) set -- "$1" --authentication-tolerate-lookup-failure "${@:2}" ;;
esac

if [ "$1" = kubelet ]; then
  mount --rbind /host/dev /dev
  set -- "$@" "--max-open-files=$(ulimit -Hn)"
  for hierarchy in /sys/fs/cgroup{,/*}; do
    if [ ! -L "$hierarchy" ] && mountpoint -q "$hierarchy"; then mount -o remount,bind,rw "$hierarchy"; fi
  done
  if [ "$(stat -fc %T /sys/fs/cgroup)" = cgroup2fs ]; then set -- "$@" --cgroup-driver=systemd; fi
fi
exec "$@"
