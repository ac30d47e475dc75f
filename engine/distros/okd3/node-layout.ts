import { type NodeLayout, type Service, tracesOutside } from "../../contracts/node-layout.js";
import { type NodePlan, nodesIn, type Plan } from "../../contracts/plan.js";
import { quote } from "../../host/commands.js";
import { MARK_CRASH_LOOPS, unitState } from "../../host/units.js";
import { parseIdentity } from "./identity.js";
import { MASTER, OWNER_FILE } from "./paths.js";

const KUBELET = "origin-node";
const STATIC_PODS = "etcd api controllers";

/** The newest container of a static pod, or nothing. */
const container = (name: string): string =>
  `$(docker ps -a -q -l --filter label=io.kubernetes.pod.namespace=kube-system --filter label=io.kubernetes.container.name=${name})`;

const inspectAll = (format: string): string =>
  `for name in ${STATIC_PODS}; do for id in ${container("$name")}; do docker inspect --format ${quote([format])} "$id" | sed "s/^/$name /"; done; done`;

/** etcd listens only on the node's own address. */
export function etcdctl(address: string): string {
  const files = "--cacert /etc/etcd/ca.crt --cert /etc/etcd/peer.crt --key /etc/etcd/peer.key";
  return `master-exec etcd etcd env ETCDCTL_API=3 etcdctl ${files} --endpoints https://${address}:2379`;
}

export const layout: NodeLayout = {
  servicesOn,
  docker: "sudo",
  own: { processes: ["hyperkube", "dnsmasq"], devices: ["tun0"] },
  questions,
  listServices: [
    `${inspectAll('{{.State.Status}} {{or (index .Config.Labels "annotation.io.kubernetes.container.restartCount") 0}} {{.State.ExitCode}} {{.State.StartedAt}}')} | ${MARK_CRASH_LOOPS}`,
    unitState(KUBELET),
  ].join("\n"),
  listProxies: `grep -siE '^(https?|no)_proxy=' ${MASTER}/master.env | sed 's/^/api /'`,
  showLog: (service) =>
    service === KUBELET
      ? `journalctl -u ${KUBELET} -n 60 -o cat --no-pager`
      : `docker logs --tail 60 ${container(service)}`,
  start: (service) =>
    service === KUBELET
      ? `systemctl start ${KUBELET}`
      : `docker unpause ${container(service)} 2>/dev/null || systemctl restart ${KUBELET}`,
  snapshotEtcd: (path, address) =>
    `${etcdctl(address)} snapshot save /var/lib/etcd/snapshot.db && mv /var/lib/etcd/snapshot.db ${quote([path])}`,
  certificates: "/etc/origin/node",
  certificateFiles: `client-ca.crt ${MASTER}/*.crt /etc/etcd/*.crt`,
  caFile: "/etc/origin/node/client-ca.crt",
  etcdData: "/var/lib/etcd",
  otherInstallers: tracesOutside("/etc/origin"),
  reader: { caFile: `${MASTER}/ca-bundle.crt`, certFile: `${MASTER}/admin.crt`, keyFile: `${MASTER}/admin.key` },
  owner: { file: OWNER_FILE, in: (identity) => parseIdentity(identity).id },
};

function servicesOn({ roles }: NodePlan): Service[] {
  const all: [boolean, Service][] = [
    [roles.includes("etcd"), { part: "etcd", name: "etcd" }],
    [roles.includes("controlplane"), { part: "api", name: "api" }],
    [roles.includes("controlplane"), { part: "controllers", name: "controllers" }],
    [roles.length > 0, { part: "kubelet", name: KUBELET }],
  ];
  return all.flatMap(([isHere, service]) => (isHere ? [service] : []));
}

function questions(plan: Plan, node: NodePlan): Record<string, string> {
  return {
    selinux: "systemd-detect-virt -cq || getenforce 2>/dev/null || echo Disabled",
    networkManager: `nmcli -t -f GENERAL.DEVICE,GENERAL.STATE,IP4.DNS device show "$(ip -4 route show default | sed -n '1s/.* dev \\([^ ]*\\).*/\\1/p')" 2>&1; true`,
    wildcards: `for domain in $(sed -n 's/^search //p' /etc/resolv.conf); do
      timeout 2 getent ahostsv4 "labwright-no-such-name.$domain." >/dev/null && echo "$domain" & done; wait`,
    ...(node.name === nodesIn(plan, "controlplane")[0]?.name && {
      ansible: "ansible-playbook --version 2>/dev/null | head -n 1",
    }),
  };
}
