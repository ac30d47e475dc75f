import type { Context } from "../../contracts/events.js";
import type { Distro } from "../../distros/distro.js";
import type { Fleet, Lab } from "../../lab/lab.js";
import type { Evidence } from "../evidence/evidence.js";
import type { Diagnosis } from "../judge.js";

/** Safe to kill and to repeat. */
export interface Repair {
  id: "undo" | "baseline" | "service" | "etcd-member" | "leftovers" | "certificate-requests";
  nodes: string[];
  title: string;
  details: string[];
  /** What is deleted, and the file on the node where it is saved first. */
  deletes?: { what: string; backup: string };
  apply(fleet: Fleet, context: Context): Promise<void>;
}

export interface Case {
  lab: Lab;
  distro: Distro;
  evidence: Evidence;
  diagnosis: Diagnosis;
}

export const BACKUPS = "/var/backups/labwright";

export function backupPath({ takenAt }: Evidence, name: string): string {
  return `${BACKUPS}/${takenAt.replace(/[-:]|\.\d+/g, "")}-${name}`;
}
