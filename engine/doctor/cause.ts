import type { SeenEvidence } from "./evidence/seen.js";

/** The checks that causes are reported under, by what each kind of inquiry looks at. */
const ADMISSION = ["nodes", "load", "identity", "certificates", "leftovers"] as const;
const PREFLIGHT = [
  ...[...ADMISSION, "clocks", "resources", "kernel", "docker", "sshd"],
  ...["names", "proxy", "ranges", "ports", "registry", "installer"],
] as const;
export const AREAS = {
  site: ["records"],
  admission: ADMISSION,
  preflight: PREFLIGHT,
  doctor: [...PREFLIGHT, "records", "services", "etcd", "kubernetes"],
} as const;
export type Area = (typeof AREAS.doctor)[number];

/** IDs, or their first part, of the causes and gates that something can bring about. */
export interface Effects {
  /** On its own nodes, or on the cluster as a whole. */
  here?: string[];
  anywhere?: string[];
}

/** One sighting of a cause. */
export interface Finding {
  /** The nodes at fault. Empty where the fault is the cluster's, or the workstation's. */
  nodes: string[];
  /** A phrase that follows the nodes' names. Findings with the same one are reported together. */
  problem: string;
  evidence: string[];
  /** `NODES` stands for the nodes' names. */
  fix: string;
  /** Worth knowing, but it breaks nothing yet. */
  warning?: boolean;
  /** It is one way in which this gate fails, so whatever else explains the gate explains it too. */
  partOf?: string;
  /** Takes the place of the cause's own. */
  leadsTo?: Effects;
}

export interface Cause {
  /** Stable. */
  id: string;
  area: Area;
  /** The kinds of cluster that can have it, if not all. */
  distros?: string[];
  title: string;
  /** What it is, how it shows and how it is told apart. `explain` and the docs print this. */
  explanation: string;
  /** Where a student should look, without the answer. */
  hint: string;
  /** What the tests find it on: a `fault` made on real guests, or a `recording` of evidence. */
  proof: "fault" | "recording";
  leadsTo?: Effects;
  /** Waiting cannot cure it, in an install or only in the gates after one, so it ends that wait. */
  hopelessIn?: "install" | "gates";
  /** The baseline sets this right, so preflight only warns of it on nodes that have not had one. */
  fixedByBaseline?: boolean;
  /** It says that something is slow, and not that it is broken. So it refuses no install, and is told last. */
  isSlowness?: boolean;
  /** The installer finds this out too, so it is only a warning that it could not be seen. */
  isEarlyNotice?: boolean;
  /** Pure. It never gets to see what was not seen: see `readEvidence`. */
  find(seen: SeenEvidence): Finding[];
}
