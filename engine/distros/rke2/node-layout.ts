import { tracesOutside, type ClientFiles, type NodeLayout, type Service } from "../../contracts/node-layout.js";
import { isIn, type NodePlan, type Plan } from "../../contracts/plan.js";
import { quote } from "../../host/commands.js";
import { MARK_CRASH_LOOPS, unitState } from "../../host/units.js";
import { parseIdentity } from "./identity.js";
import { optionsOf } from "./options.js";
import { DATA, OWNER_FILE, PROGRAM, TLS } from "./paths.js";
import { currentLog } from "./refusals.js";
import { unitOf } from "./roles.js";

export const ADMIN: ClientFiles = {
  caFile: `${TLS}/server-ca.crt`,
  certFile: `${TLS}/client-admin.crt`,
  keyFile: `${TLS}/client-admin.key`,
};

const UNITS = ["rke2-server", "rke2-agent"];
const CONTROL_PLANE: Service[] = [
  { part: "api", name: "kube-apiserver" },
  { part: "controllers", name: "kube-controller-manager" },
  { part: "scheduler", name: "kube-scheduler" },
];

// Static pods outlive containerd, which stops with the unit, so they are looked for among the processes.
const processOf = (name: string): string => `$(pgrep -o -f "^([^ ]*/)?${name} .*${DATA}/")`;
/** The kubelet numbers a container's logs by its restarts. */
const newestLog = (name: string): string =>
  `$(ls -t /var/log/pods/kube-system_${name}-*/${name}/*.log 2>/dev/null | head -n 1)`;

const LIST_PODS = `for name in etcd ${CONTROL_PLANE.map(({ name }) => name).join(" ")}; do
  [ -e ${DATA}/agent/pod-manifests/$name.yaml ] || continue
  pid=${processOf("$name")} log=${newestLog("$name")}; log=\${log##*/}; restarts=\${log%.log}
  [ -n "$pid" ] || { echo "$name exited \${restarts:-0} 1 -"; continue; }
  case $(ps -o stat= -p "$pid") in T*) state=paused ;; *) state=running ;; esac
  echo "$name $state \${restarts:-0} 0 $(date -u -d "$(ps -o lstart= -p "$pid")" +%FT%TZ)"
done | ${MARK_CRASH_LOOPS}`;

export const layout: NodeLayout = {
  servicesOn,
  own: { processes: ["rke2", "containerd"], devices: ["cilium", "lxc"] },
  questions,
  listServices: [LIST_PODS, ...UNITS.map(unitState)].join("\n"),
  listProxies: UNITS.map(
    (unit) => `grep -siE '^(https?|no)_proxy=' /etc/default/${unit} | tr -d '"' | sed 's/^/${unit} /'`,
  ).join("; "),
  showLog: (service) =>
    UNITS.includes(service)
      ? `{ tail -n 20 ${DATA}/agent/logs/kubelet.log 2>/dev/null; journalctl -u ${service} -n 40 -o cat --no-pager; }`
      : `tail -n 60 "${newestLog(service)}"`,
  start: (service) =>
    UNITS.includes(service)
      ? `systemctl start --no-block ${service}`
      : `kill -CONT ${processOf(service)} 2>/dev/null || systemctl restart --no-block rke2-server`,
  // RKE2 adds the node and the time to the name.
  snapshotEtcd: (path) =>
    `folder=$(mktemp -d ${DATA}/server/db/labwright.XXXXXX) && ${PROGRAM} etcd-snapshot save --name labwright --dir "$folder" && mv "$folder"/labwright-* ${quote([path])} && rm -r "$folder"`,
  certificates: `${DATA}/agent`,
  certificateFiles: `*.crt ${TLS}/*.crt ${TLS}/etcd/*.crt`,
  caFile: `${DATA}/agent/server-ca.crt`,
  etcdData: `${DATA}/server/db/etcd`,
  files: {
    fixed: [
      `${DATA}/server/manifests`,
      `${DATA}/agent/etc`,
      `${TLS}/*-ca.*`,
      `${TLS}/etcd/*-ca.*`,
      `${TLS}/service.key`,
    ],
    renewed: [
      ...["/etc/rancher/rke2/rke2.yaml", `${DATA}/agent/pod-manifests`, `${DATA}/agent/*.crt`, `${DATA}/agent/*.key`],
      ...[`${DATA}/agent/*.kubeconfig`, `${DATA}/server/cred`, `${TLS}/client-*[!a].*`, `${TLS}/serving-*`],
    ],
  },
  otherInstallers: tracesOutside("/var/lib/rancher/rke2"),
  reader: ADMIN,
  owner: { file: OWNER_FILE, in: (identity) => parseIdentity(identity).id },
};

/** The unit runs the kubelet. kube-proxy is left out, since a setting can turn it off. */
function servicesOn(node: NodePlan): Service[] {
  if (node.roles.length === 0) return [];
  return [
    ...(isIn(node, "etcd") ? [{ part: "etcd", name: "etcd" } as const] : []),
    ...(isIn(node, "controlplane") ? CONTROL_PLANE : []),
    { part: "kubelet", name: unitOf(node) },
  ];
}

function questions(plan: Plan, node: NodePlan): Record<string, string> {
  const unit = unitOf(node);
  const policy = optionsOf(plan).offlineFolder ? "missing" : "installable";
  return {
    joining: `systemctl -q is-active ${unit} || ${currentLog(unit)}`,
    selinuxPolicy: `systemd-detect-virt -cq || [ "$(getenforce 2>/dev/null)" != Enforcing ] || rpm --quiet -q rke2-selinux || echo ${policy}`,
    ...(Boolean(plan.cluster.settings.profile) && {
      profile: [
        ...(isIn(node, "etcd") ? ["getent passwd etcd >/dev/null || echo 'there is no user etcd'"] : []),
        "for wanted in vm/panic_on_oom=0 vm/overcommit_memory=1 kernel/panic=10 kernel/panic_on_oops=1; do",
        `[ "$(cat "/proc/sys/\${wanted%=*}")" = "\${wanted#*=}" ] || echo "\${wanted%=*} is not \${wanted#*=}" | tr / .; done`,
      ].join("\n"),
    }),
  };
}
