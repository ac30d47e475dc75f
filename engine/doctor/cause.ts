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
/** `changes` is there only after an inspection. */
export type Area = (typeof AREAS.doctor)[number] | "changes";

/** IDs, or their first part, of the causes and gates that something can bring about. */
export interface Effects {
  /** On its own nodes, or on the cluster as a whole. */
  here?: string[];
  anywhere?: string[];
}

/** One sighting of a cause. */
export interface Finding {
  /** The nodes at fault. Absent where the fault is the cluster's, or the workstation's. */
  nodes?: string[];
  /** A phrase that follows the nodes' names. Findings with the same one are reported together. */
  problem: string;
  evidence?: string[];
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
  title: string;
  /** What it is, how it shows and how it is told apart. `explain` and the docs print this. */
  explanation: string;
  /** Where a student should look, without the answer. */
  hint: string;
  /** Present if the tests find it only on edited evidence, and not on a fault made on real guests. */
  proof?: "recording";
  leadsTo?: Effects;
  /** Waiting cannot cure it, in an install or only in the gates after one, so it ends that wait. */
  hopelessIn?: "install" | "gates";
  /** The baseline sets this right, so preflight only warns of it on nodes that have not had one. */
  fixedByBaseline?: boolean;
  /** It says that something is slow, and not that it is broken. So it refuses no install, and is told last. */
  isSlowness?: boolean;
  /** The installer finds this out too, so it is only a warning that it could not be seen. */
  isEarlyNotice?: boolean;
  /** It breaks nothing by itself. */
  onlyWarns?: boolean;
  /** It is read from a gate, so a lab without a cluster can have it too, if that has gates. */
  fromGate?: boolean;
  /** Pure. It never gets to see what was not seen: see `readEvidence`. Absent where an installer or an inspection tells. */
  find?: (seen: SeenEvidence, traits: Traits) => Finding[];
}

/** What a distro or a feature adds to the general causes. */
export interface CauseSet extends Traits {
  /** By the ID of the general cause that they follow. */
  own?: Record<string, Cause[]>;
  /** IDs, or their first part, of the general causes that it cannot have. */
  lacks?: string[];
  /** How general causes differ here, by ID. A note is added to the explanation. */
  changes?: Record<string, Partial<Cause> & { note?: string }>;
}

/** What general causes need to know of a distro. */
export interface Traits {
  /** What its version counts, if not Kubernetes. */
  product?: string;
  /** Phrases for fixes. */
  advice?: { renewCertificates?: string; namesSetting?: string; wipe?: string; readLog?(service: string): string };
  /** IDs of causes and gates that nearly any fault brings about. */
  alwaysFollow?: string[];
  /** It gives the nodes their names in Kubernetes, whatever their hostnames. */
  namesNodes?: boolean;
  /** Its other nodes get their services long after the first. */
  startsNodesInTurn?: boolean;
  /** For an installer that takes long, and restarts the cluster's services as it goes. */
  slowInstall?: {
    /** The only causes that end the install, and those that also end the wait for the gates. */
    hopeless: { install: string[]; gates: string[] };
    /** Causes that every install shows until it has finished. */
    passing: string[];
  };
}
