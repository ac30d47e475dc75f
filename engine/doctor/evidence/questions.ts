// What a node is asked, as scripts for `sh` that change nothing. The names are part of the bundle's format.
import type { NodeLayout } from "../../contracts/node-layout.js";
import { hostnameOf, type NodePlan, type Plan } from "../../contracts/plan.js";
import { quote } from "../../host/commands.js";
import { LIST_DOWNLOADS } from "../../host/downloads.js";

export type Questions = Record<string, string>;

const NAMES_LOOKED_UP = 8;
/** From this load on, leases run out and elections fail. */
export const STARVED_PER_CPU = 8;

/** Asked first, before our other questions add to it. */
export const LOAD_QUESTIONS: Questions = {
  // Where the average is high, the processes that want a CPU are counted a few times, since one count can be a burst's.
  load: `cat /proc/loadavg; cpus=$(getconf _NPROCESSORS_ONLN); echo "$cpus"; read -r average _ </proc/loadavg
    [ "\${average%.*}" -lt $((cpus * ${STARVED_PER_CPU})) ] || for again in 1 2 3 4; do sleep 0.25; cat /proc/loadavg; done
    cat /proc/pressure/memory 2>/dev/null || true`,
};

/** Enough to tell which machine this is, and whether it holds a cluster. */
export function identityQuestions({
  certificates,
  certificateFiles,
  etcdData,
  otherInstallers,
  owner,
}: NodeLayout): Questions {
  return {
    hostname: "uname -n",
    machineId: "cat /etc/machine-id 2>/dev/null || true",
    // A container shows its host's.
    productUuid: "systemd-detect-virt -cq || cat /sys/class/dmi/id/product_uuid 2>/dev/null || true",
    addresses: "ip -o -4 address show",
    links: "ip -d -o link show | grep -v ' veth .*bridge_slave' | cut -c 1-400",
    routes: "ip -4 route show",
    traces: `ls -d ${quote([`${etcdData}/member`, ...otherInstallers])} 2>/dev/null || true`,
    certificates: `cd ${quote([certificates])} 2>/dev/null && set -- $(ls -d ${certificateFiles} 2>/dev/null) && [ $# != 0 ] || exit 0
      awk 'FNR == 1 && FILENAME !~ /-key/ { print "file " FILENAME } /BEGIN CERTIFICATE/, /END CERTIFICATE/' "$@"`,
    ...(owner && { owner: `cat ${quote([owner.file])} 2>/dev/null || true` }),
  };
}

export function systemQuestions({ etcdData }: NodeLayout): Questions {
  return {
    cpu: "uname -m; getconf _NPROCESSORS_ONLN; grep -m 1 ^flags /proc/cpuinfo || true",
    memory: "grep ^MemTotal /proc/meminfo",
    // Folder, block size, blocks, free blocks, inodes, free inodes, and whether it can be written.
    disks: `for folder in /var/lib/docker /var/lib/kubelet ${quote([etcdData])}; do
      near=$folder; [ -d "$near" ] || near=/var/lib
      if [ -w "$near" ]; then mode=rw; else mode=ro; fi
      stat -f -c "$folder %S %b %a %c %d $mode" "$near" || exit; done`,
    kernel: "uname -r; cd /proc/sys/net && grep -sH . ipv4/ip_forward bridge/bridge-nf-call-iptables || true",
    cgroups: "cat /sys/fs/cgroup/cgroup.controllers 2>/dev/null || awk '$4 == 1 { print $1 }' /proc/cgroups",
    swap: "systemd-detect-virt -cq || sed 1d /proc/swaps",
    firstBoot: "systemctl is-active cloud-final 2>/dev/null || true",
    networkPlugin: "ls /etc/cni/net.d 2>/dev/null || true",
    offload: `for nic in /sys/class/net/*; do
      case $(readlink "$nic/device/driver") in */vmxnet3)
        ethtool -k "\${nic##*/}" | grep -E '^tx-udp_tnl.*: on' | sed "s/^/\${nic##*/} /";; esac; done`,
  };
}

export function networkQuestions(node: NodePlan, plan: Plan): Questions {
  const nearest = [node, ...plan.nodes.filter((other) => other !== node)].slice(0, NAMES_LOOKED_UP);
  const names = nearest.map((one) => hostnameOf(plan, one));
  return {
    resolvers: "grep -sH ^nameserver /etc/resolv.conf /run/systemd/resolve/resolv.conf || true",
    names: `for name in ${quote(names)}; do
      echo "$name $(timeout 1 getent ahostsv4 "$name" | awk 'NR == 1 { print $1 }')" & done; wait`,
    firewalls:
      "grep -sq ^ENABLED=yes /etc/ufw/ufw.conf && echo ufw; systemctl -q is-active firewalld && echo firewalld; true",
    // The rules that stop or rewrite packets, without Kubernetes's own. An nftables rule comes with its chain and hook.
    rules: `iptables-save -c 2>/dev/null | grep -E 'DROP|REJECT|SNAT|MASQUERADE' | grep -vE 'KUBE-|cali-|CNI-|FLANNEL'
      nft list ruleset 2>/dev/null | awk '
        $1 == "table" { table = $2 " " $3 } $1 == "chain" { chain = $2; hook = "" } $1 == "type" { hook = " (" $4 ")" }
        table !~ /^ip6? (filter|nat|mangle|raw)$/ && /drop|reject|snat|masquerade/ { $1 = $1; print "nft " table " " chain hook ": " $0 }'`,
  };
}

export function runtimeQuestions(layout: NodeLayout, user: string): Questions {
  const fields = ["ServerVersion", "DockerRootDir", "HTTPProxy", "HTTPSProxy", "NoProxy"];
  const socket = `id ${quote([user])}; stat -c 'the socket is %U:%G, mode %a' /var/run/docker.sock
      runuser -u ${quote([user])} -- test -w /var/run/docker.sock && echo usable || echo unusable`;
  const proxies = `${layout.listProxies}; true`;
  if (!layout.docker) return { services: layout.listServices, proxies };
  return {
    // With a format, `docker info` succeeds without an engine.
    docker: `docker version >/dev/null && docker info --format '${fields.map((field) => `${field}={{.${field}}}`).join('{{"\\n"}}')}'`,
    ...(layout.docker === "tunnel" && { socket }),
    services: `docker version >/dev/null || exit; ${layout.listServices}`,
    proxies,
  };
}

export function logQuestions(layout: NodeLayout, node: NodePlan): Questions {
  const logs = layout.servicesOn(node).map(({ name }) => [`log ${name}`, `${layout.showLog(name)} 2>&1; true`]);
  return {
    ...(Object.fromEntries(logs) as Questions),
    downloads: LIST_DOWNLOADS,
    otherNames: `sed -n '/^localhost/d; s,^[^#],/etc/hostname has &,p' /etc/hostname 2>/dev/null
      ps -C kubelet -o args= | sed -n 's/.*--hostname-override=\\([^ ]*\\).*/kubelet calls it \\1/p'`,
    staticPods: "ls /etc/kubernetes/manifests 2>/dev/null || true",
    sandboxes: `[ -n "$(ls /etc/kubernetes/manifests 2>/dev/null)" ] || exit 0
      { crictl --timeout 1h pods --verbose; docker ps --all --format 'UID: {{.Label "io.kubernetes.pod.uid"}}'; } 2>/dev/null | grep '^UID: .'`,
  };
}
