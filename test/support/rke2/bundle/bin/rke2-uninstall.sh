#!/bin/bash
# Takes away what upstream's script does. The pods are in the guest's own containerd, and are ended there.
set -eu
for unit in rke2-{server,agent}; do systemctl disable --quiet --now $unit || true; done
pods() { ctr --namespace k8s.io "$@"; }
for id in $(pods tasks list -q); do pods tasks delete --force "$id" & done; wait
for id in $(pods containers list -q); do pods containers delete "$id"; done
findmnt -rno TARGET | { grep -E '^/(var/lib/kubelet/|run/netns/cni-|run/containerd/.*/sandboxes/)' || true; } | tac | xargs -r umount --lazy
for device in flannel.1 cni0; do [ ! -e /sys/class/net/$device ] || ip link delete $device; done
iptables-save | grep -v KUBE- | iptables-restore
rm -rf /etc/rancher/{rke2,node} /etc/cni /opt/cni/bin /var/lib/rancher/rke2 /var/lib/kubelet/* /var/log/{pods,containers} \
  /usr/local/{bin/rke2*,share/rke2,lib/systemd/system/rke2-*} /usr/lib/small-cluster /etc/small-cluster.conf /run/pod-addresses
if [ -r /etc/redhat-release ]; then
  yum remove -y 'rke2-*'
  rm -f /etc/yum.repos.d/rancher-rke2*.repo
fi
semodule -r rke2 2>/dev/null || true
systemctl daemon-reload
systemctl restart containerd
