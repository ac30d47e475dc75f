import type { NodeLayout, Service } from "../../contracts/node-layout.js";
import { quote } from "../../host/commands.js";
import { MARK_CRASH_LOOPS, unitState } from "../../host/units.js";
import { parseIdentity } from "./identity.js";

const STATIC_PODS: Service[] = [
  { part: "etcd", name: "etcd" },
  { part: "api", name: "kube-apiserver" },
  { part: "controllers", name: "kube-controller-manager" },
  { part: "scheduler", name: "kube-scheduler" },
];
const KUBELET = "kubelet";
// After its own 2 s it would print nothing, which reads as no container. The caller has the deadline.
const CRICTL = "crictl --timeout 1h";
const STATE = "{{.status.state}} {{or .status.metadata.attempt 0}} {{or .status.exitCode 0}} {{.status.startedAt}}";

/** The newest container of that name in the static pod of `app`, or nothing. */
const container = (app: string, name = app): string =>
  `$(${CRICTL} ps --all --quiet --label io.kubernetes.pod.namespace=openshift-${app} --name "^${name}\\$" 2>/dev/null | head -n 1)`;

/** That container has the certificates' paths, which move between versions, in its environment. */
export function etcdctl(address: string): string {
  return `id=${container("etcd", "etcdctl")}; [ -n "$id" ] || { echo "the node has no etcd pod" >&2; exit 1; }
    crictl exec "$id" env ETCDCTL_ENDPOINTS=https://${address}:2379 etcdctl`;
}

export const layout: NodeLayout = {
  servicesOn: () => [...STATIC_PODS, { part: "kubelet", name: KUBELET }],
  own: { processes: [], devices: ["ovn-", "br-int"] },
  listServices: `for name in ${STATIC_PODS.map(({ name }) => name).join(" ")}; do for id in ${container("$name")}; do
      echo "$name $(${CRICTL} inspect --output go-template --template '${STATE}' "$id" | sed 's/^CONTAINER_RUNNING/running/; s/^CONTAINER_CREATED/running/; s/^CONTAINER_[A-Z]*/exited/')"
    done; done | ${MARK_CRASH_LOOPS}
    ${unitState(KUBELET)}`,
  // The operators set every NO_PROXY themselves.
  listProxies: "true",
  showLog: (service) =>
    service === KUBELET
      ? `journalctl -u ${KUBELET} -n 60 -o cat --no-pager`
      : `crictl logs --tail 60 ${container(service)}`,
  start: (service) => `systemctl ${service === KUBELET ? "start" : "restart"} ${KUBELET}`,
  snapshotEtcd: (path, address) =>
    `{ ${etcdctl(address)} snapshot save /var/lib/etcd/snapshot.db; } && mv /var/lib/etcd/snapshot.db ${quote([path])}`,
  certificates: "/etc/kubernetes",
  // The others are rotated by the cluster, and bundles keep expired ones.
  certificateFiles: "ca.crt",
  caFile: "/etc/kubernetes/ca.crt",
  etcdData: "/var/lib/etcd",
  otherInstallers: [],
  kubeconfigIn: (identity) => parseIdentity(identity).kubeconfig,
};
