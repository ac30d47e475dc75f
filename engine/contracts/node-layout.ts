import type { NodePlan, Plan } from "./plan.js";

/** What a service does for the cluster, whatever its distro calls it. */
export type Part = "etcd" | "api" | "controllers" | "scheduler" | "kubelet" | "kube-proxy" | "api-proxy";

export interface Service {
  part: Part;
  name: string;
}

/** The paths of a TLS client's files on a node. */
export interface ClientFiles {
  caFile: string;
  certFile: string;
  keyFile: string;
}

/** Files that only a node of one installer's cluster has: kubeadm's two, then RKE's, K3s's, RKE2's and Origin's. */
const TRACES = [
  ...["/etc/kubernetes/pki/ca.crt", "/etc/kubernetes/kubelet.conf", "/etc/kubernetes/ssl/kube-ca.pem"],
  ...["/var/lib/rancher/k3s/agent", "/var/lib/rancher/rke2/agent", "/etc/origin/node/client-ca.crt"],
];

export function tracesOutside(ownFolder: string): string[] {
  return TRACES.filter((path) => !path.startsWith(`${ownFolder}/`));
}

/** Where a distro keeps things on a node, for whoever examines, repairs or breaks it. Scripts are for `sh`. */
export interface NodeLayout {
  servicesOn(node: NodePlan): Service[];
  /** `tunnel` if the installer uses Docker's socket through SSH. Absent where the nodes have no Docker. */
  docker?: "tunnel" | "sudo";
  /** Its processes outside containers that hold ports, and the starts of its devices' names, beyond the usual ones. */
  own?: { processes: string[]; devices: string[] };
  /** What else the doctor asks of this distro's nodes, by name. */
  questions?(plan: Plan, node: NodePlan): Record<string, string>;
  /**
   * Prints a line for each service that exists: its name, its state (`running`, `paused`, `restarting` or another
   * word for stopped), how often it restarted, its last exit code and the time of its last start.
   */
  listServices: string;
  /** Prints `SERVICE NAME=VALUE` for each proxy variable that a service has. */
  listProxies: string;
  /** Prints the end of the log. */
  showLog(service: string): string;
  /** Also thaws. It succeeds on a service that runs, as `halt` does on one that does not. */
  start(service: string): string;
  /** Absent where a kubelet would undo it. Such a distro has no exercises, and no repair of leftovers. */
  halt?(how: "stop" | "freeze", service: string): string;
  /** Saves a snapshot of the node's etcd member, which has that address, to that file. */
  snapshotEtcd(path: string, address: string): string;
  /** The folder of the cluster's certificates, with the CA's among them. */
  certificates: string;
  /** Shell patterns, from that folder, for the files whose dates count. */
  certificateFiles: string;
  caFile: string;
  etcdData: string;
  /** Shell patterns for its files outside /etc, and for those anywhere that it writes anew when it starts. */
  files?: { fixed: string[]; renewed: string[] };
  /** Files that only a cluster of another installer leaves. */
  otherInstallers: string[];
  /** On a control-plane node, a client that may list everything. */
  reader?: ClientFiles;
  /** Takes the place of `reader` where the identity holds an administrator's key. */
  kubeconfigIn?(identity: string): string;
  /** Images that every node pulls, so that one of them can test the registry through Docker's socket. */
  firstImages?(plan: Plan): string[];
  /** What the installer calls its state, when someone runs it by hand. */
  stateFile?: string;
  /** The public certificates in such a state, or in an identity. Throws if it is neither. */
  certificatesIn?(state: string): { ca: string; others: Record<string, string> };
  /** Where the installer makes the CA itself, a file on each node tells our cluster from another by this text. */
  owner?: { file: string; in(identity: string): string };
}
