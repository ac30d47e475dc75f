import type { Context } from "../../contracts/events.js";
import { runScript } from "../../host/commands.js";
import type { Fleet } from "../../lab/lab.js";
import { removeFromNodes } from "../../lab/removal.js";
import { STATE_ON_NODE } from "./state.js";

// `rke remove` would leave pods, mounts, interfaces and iptables chains, and the next install trips over them.
// Images stay, which makes that install quick, and so do etcd snapshots, which are the user's backups.
const SCRIPT = String.raw`
set -u
remove_containers() {
  ids=$(docker ps --all --quiet --filter "label=$1")
  [ -z "$ids" ] || docker rm --force --volumes $ids >/dev/null
}
if command -v docker >/dev/null; then
  docker info >/dev/null || exit
  # kubelet first, or it would start the pods again.
  remove_containers io.rancher.rke.container.name && remove_containers io.kubernetes.pod.uid || exit
  # These carry no label.
  docker rm --force --volumes etcd-rolling-snapshots etcd-snapshot-once etcd-remove-snapshot etcd-restore \
    etcd-download-backup etcd-Serve-backup etcd-checksum-checker etcd-extract-statefile extract-statefile-configmap \
    cluster-state-deployer kube-cleaner cert-fetcher cert-deployer file-deployer rke-log-linker rke-log-cleaner rke-port-checker \
    rke-etcd-port-listener rke-cp-port-listener rke-worker-port-listener etcd-fix-perm >/dev/null 2>&1
fi

# Where kubelet was pointed at containerd.
if command -v ctr >/dev/null; then
  for id in $(ctr -n k8s.io tasks list --quiet 2>/dev/null); do ctr -n k8s.io tasks delete --force "$id" >/dev/null 2>&1 & done
  wait
  ids=$(ctr -n k8s.io containers list --quiet 2>/dev/null)
  if [ -n "$ids" ]; then ctr -n k8s.io containers delete $ids; systemctl try-restart containerd; fi
fi

# A volume that stayed mounted would be emptied with the folder above it. The kernel writes a space as \040.
mounts() {
  awk '$2 ~ "^(/var/lib/kubelet/|/run/netns/cni-|/run/calico/|/run/containerd/io.containerd.grpc.v1.cri/)" { print $2 }' /proc/mounts
}
mounts | sort -r | sed 's/\\/\\0/g' | while read -r mount; do umount --lazy "$(printf %b "$mount")"; done
if [ -n "$(mounts)" ]; then
  echo "cannot unmount $(mounts)" >&2
  exit 1
fi
# containerd watches this folder, and would never see the next cluster's settings in a new one.
[ ! -d /etc/cni ] || find /etc/cni ! -type d -delete || exit
for folder in /etc/kubernetes /opt/cni /run/calico /run/flannel /run/secrets/kubernetes.io /var/lib/calico \
  /var/lib/cni /var/lib/cri-dockerd /var/lib/kubelet /var/lib/rancher/rke /var/log/calico /var/log/containers \
  /var/log/kube-audit /var/log/pods "$@"; do
  # A folder that is a mount point can only be emptied.
  [ ! -e "$folder" ] || find "$folder" -xdev -delete 2>/dev/null || [ -z "$(ls -A "$folder")" ] || {
    echo "cannot empty $folder" >&2
    exit 1
  }
done

ip -o link | awk -F'[:@ ]+' '$2 ~ /^(flannel\.|cni0$|cali|vxlan\.calico$|kube-ipvs0$)/ { print $2 }' |
  xargs -r -n 1 ip link delete
for tables in iptables ip6tables; do
  rules=$($tables-save 2>/dev/null) && [ -n "$rules" ] || continue
  printf '%s\n' "$rules" | grep -Ev 'KUBE-|CNI-|FLANNEL|cali[-:]' | $tables-restore || exit
done
`;

export function remove(fleet: Fleet, context: Context): Promise<void> {
  return removeFromNodes(fleet, context, (host, { roles }, signal) => {
    // On any other node, that folder is someone else's.
    const paths = [STATE_ON_NODE, ...(roles.includes("etcd") ? ["/var/lib/etcd"] : [])];
    return runScript(host, SCRIPT, paths, { signal, timeoutSeconds: 300 });
  });
}
