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

/** Where a distro keeps things on a node, for whoever examines, mends or breaks it. Scripts are for `sh`. */
export interface Anatomy {
  servicesOn(node: NodePlan): Service[];
  /**
   * Prints a line for each service that exists: its name, its state (`running`, `paused`, `restarting` or another
   * word for stopped), how often it restarted, its last exit code and the time of its last start.
   */
  listServices: string;
  /** Prints `SERVICE NAME=VALUE` for each proxy variable that a service has. */
  listProxies: string;
  /** Prints the end of the log. */
  showLog(service: string): string;
  /** `start` also thaws. Each succeeds if the service is already in that state. */
  control(action: "start" | "stop" | "freeze", service: string): string;
  /** Saves a snapshot of the node's etcd member to that file. */
  snapshotEtcd(path: string): string;
  /** The folder of the cluster's certificates, with the CA's among them. */
  certificates: string;
  caFile: string;
  etcdData: string;
  /** Files that only a cluster of another installer leaves. */
  otherInstallers: string[];
  /** On a control-plane node, a client that may list everything. */
  reader: ClientFiles;
  /** Images that every node pulls, so that one of them can test the registry. */
  firstImages(plan: Plan): string[];
  /** What the installer calls its state, when someone runs it by hand. */
  stateFile: string;
  /** The public certificates in such a state, or in an identity. Throws if it is neither. */
  certificatesIn(state: string): { ca: string; others: Record<string, string> };
}
