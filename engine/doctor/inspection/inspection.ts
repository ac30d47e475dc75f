// What a thorough look adds to the evidence. Like all of that, it is plain JSON without secrets, and a stored format.
import type { Failure } from "../../kubernetes/observation.js";
import type { Kind } from "../description/description.js";

export interface Inspection {
  /** When the healthy lab was recorded. Absent without a usable record. */
  recordedAt?: string;
  /** Why the record was not used. */
  warning?: string;
  differences: Difference[];
  /** Gathered only where something fails. */
  errors: ErrorLine[];
  workloads?: WorkloadProblem[] | Failure;
}

/** Something that is not as it was, as on the other nodes, or as it must be. It may be harmless. */
export interface Difference {
  /** What it was held against: the healthy record, the node's peers, its own rules, or what an error says of it. */
  source: "record" | "peers" | "check" | "error";
  kind: Kind;
  name: string;
  /** Empty for an object of the cluster. */
  nodes: string[];
  /** `stopped` is somebody's doing, and `failed` comes from something else. */
  how: "gone" | "damaged" | "changed" | "new" | "stopped" | "failed";
  /** It names the thing, and follows the nodes' names. */
  summary: string;
  details: string[];
  /** `NODES` stands for the nodes' names. */
  fix: string;
  /** Of a file: the services that are told to read it. */
  readers?: string[];
  /** The ID of the cause that it is by itself, even while nothing fails. */
  fault?: string;
}

export interface ErrorLine {
  node?: string;
  namespace?: string;
  /** Whose words these are, such as `the log of kubelet`. */
  from: string;
  line: string;
  /** It comes from something that is failing now. The others may be old, or usual. */
  isCurrent: boolean;
  /** Paths in it are a container's, and not the node's. */
  isInPod?: boolean;
}

/** What is wrong with one of the users' own objects. */
export interface WorkloadProblem {
  namespace: string;
  /** `KIND/NAME` */
  object: string;
  summary: string;
  fix: string;
}
