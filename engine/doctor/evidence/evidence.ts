// All that the causes are judged from. It is plain JSON without secrets, and a stored format: bundles hold it.
import type { CheckResult } from "../../contracts/check.js";
import type { NodeLayout, Service } from "../../contracts/node-layout.js";
import { clusterNodes, type NodePlan, type Plan, type Size } from "../../contracts/plan.js";
import type { EtcdObservation } from "../../gates/cluster/etcd-members.js";
import type { Failure } from "../../kubernetes/observation.js";
import type { Pod } from "../../kubernetes/pods.js";
import type { WorkstationLoad } from "../../workstation/load.js";
import type { Inspection } from "../inspection/inspection.js";

/** A distro may add parts of its own, here and to `cluster`. */
export interface Evidence {
  format: 2;
  /**
   * `site` asks whether the network is ready for machines, `admission` whether these machines may be touched,
   * `preflight` whether an installer can work on them, and `doctor` why a cluster does not.
   */
  purpose: "site" | "admission" | "preflight" | "doctor";
  /** By the workstation's clock, in ISO 8601. */
  takenAt: string;
  lab: LabOutline;
  workstation?: WorkstationLoad;
  nodes: Record<string, NodeEvidence | Failure>;
  /** This and the next three are absent where they do not apply. */
  mesh?: MeshEvidence | Failure;
  etcd?: EtcdObservation | Failure;
  cluster?: ClusterEvidence | Failure;
  gates?: CheckResult[] | Failure;
  /** Only the doctor's thorough look has one. */
  inspection?: Inspection | Failure;
}

/** What the lab should be. It leaves out the plan's settings, which can hold secrets. */
export interface LabOutline extends Pick<Plan, "name" | "os" | "nodes" | "network" | "ports" | "docker"> {
  target: string;
  distro: string;
  version?: string;
  /** Whether the baseline has been applied. Before that, what it would set is not a fault. */
  prepared: boolean;
  /** Whether we have installed the cluster, so that all of it should be running. */
  installed: boolean;
  services: Record<string, Service[]>;
  /** The domain of the cluster's own names. */
  clusterDomain?: string;
  /** Of CoreDNS's Service and ConfigMap, where they are not the usual ones. */
  dnsName?: string;
  dockerSeries?: string[];
  smallestNode?: Size;
  /** The certificates that the installer hands out, where its state is at hand. */
  issued?: { ca: Certificate; others: Certificate[] };
  /** What the nodes of our own cluster answer to `owner`, where the installer makes the CA itself. */
  owner?: string;
  own?: NodeLayout["own"];
  /** Present while our install is under way or has failed: the causes that any unfinished one shows. */
  unfinished?: string[];
  /** IDs of causes, or their first part, that the user has turned off. */
  skip: string[];
}

/** In a lab with a cluster, the spares are left alone. */
export function examinedNodes(lab: Pick<LabOutline, "nodes" | "version">): NodePlan[] {
  return lab.version === undefined ? lab.nodes : clusterNodes(lab);
}

export interface Certificate {
  name: string;
  /** SHA-256, as `openssl x509 -fingerprint` prints it. */
  fingerprint: string;
  notBefore: string;
  notAfter: string;
}

export interface NodeEvidence {
  /** The account that we, and the installer, log in as. */
  user: string;
  /** How far its clock is ahead of the workstation's, give or take `within`, in seconds. */
  clock: { ahead: number; within: number };
  /** How long it took to start a command, or to log us in. */
  answerSeconds?: number;
  /** The seconds spent on whatever should have taken a moment and did not, by what it was. */
  slow?: Record<string, number>;
  /** What commands printed, by the names in `questions.ts`. A log is `log SERVICE`. */
  said: Record<string, string | Failure>;
  /** `ca` is absent on a node that holds no cluster. */
  certificates?: { ca?: Certificate; others: Certificate[] } | Failure;
  /** Whether sshd forwards a port, and Docker's socket, for that account. Each is true, or why not. */
  tunnels?: { port: true | Failure; docker?: true | Failure };
  registry?: RegistryReply | Failure;
  /** How long each synced write took where etcd keeps its data. */
  syncMilliseconds?: number[] | Failure;
}

/** What a node's Docker engine says about an image that it would have to pull. */
export interface RegistryReply {
  image: string;
  status: number;
  message: string;
  /** If not, any answer of the registry will do. */
  mustExist: boolean;
}

export interface MeshEvidence {
  probes: Probe[];
  holders: Holder[];
  /** By node: why it took no part, or why silence on its probes shows nothing. */
  unseen: Record<string, string>;
}

/** One port of the table, tried from one node to another. */
export interface Probe {
  from: string;
  to: string;
  protocol: "tcp" | "udp" | "ipip";
  port?: number;
  /** Its row in the port table. */
  rule: number;
  /** `small` means that small packets got through, and one of full size did not. */
  outcome: "open" | "small" | "blocked";
  /** How a blocked probe ended, such as `no answer`. */
  detail?: string;
  /** The address that the sender used, and the one that the receiver saw. */
  source?: string;
  seenAs?: string;
  mtu?: number;
  /** The largest packet that arrived. */
  largest?: number;
}

/** What already listens on a port of the table. The kernel's own sockets have no process. */
export interface Holder {
  node: string;
  protocol: "tcp" | "udp";
  port: number;
  process?: string;
  cgroup?: string;
}

export interface ClusterEvidence {
  /** By the API server's clock, in ISO 8601. */
  now: string;
  /** Named as in the plan, where they are in it. */
  nodes: KubernetesNode[];
  /** Those of the cluster's own namespaces only. */
  pods: Pod[];
  workloads: Workload[];
  dns?: { selector: Record<string, string>; address: string; corefile?: string };
  ingressClasses: string[];
}

export interface KubernetesNode {
  name: string;
  podRange?: string;
  labels: Record<string, string>;
  conditions: { type: string; status: string; message?: string }[];
}

export interface Workload {
  kind: "Deployment" | "DaemonSet";
  namespace: string;
  name: string;
  /** Of its pods. */
  labels: Record<string, string>;
  nodeSelector: Record<string, string>;
  wanted: number;
  ageSeconds: number;
  generation: number;
  observedGeneration?: number;
  /** Its image is still the placeholder that an image trigger should replace. */
  blankImage?: boolean;
}
