// The names of the labs that are made from one lab file. They are a stored format: `reap` knows a file's own by them.
import { createHash } from "node:crypto";
import type { LabLabels } from "../contracts/target.js";

// With its ID and expiry, a run's name must fit into the 80 characters of a folder's in vCenter.
const LONGEST_STEM = 30;

export function seatName(lab: string, seat: number): string {
  return `${lab}-${String(seat).padStart(2, "0")}`;
}

export function cacheName(lab: string): string {
  return `${lab}-cache`;
}

/** Two long names that start alike get different stems. */
export function runName(lab: string, labId: string): string {
  const digest = createHash("sha256").update(lab).digest("hex").slice(0, 4);
  return withId(lab.length < LONGEST_STEM ? lab : lab.slice(0, LONGEST_STEM - digest.length) + digest, labId);
}

export function isCopyOf(lab: string, mark: LabLabels): boolean {
  if (mark.class) return [cacheName(lab), seatName(lab, Number(/\d+$/.exec(mark.lab)?.[0]))].includes(mark.lab);
  // Release 0.1 only cut a long name short.
  return [runName(lab, mark.labId), withId(lab.slice(0, LONGEST_STEM), mark.labId)].includes(mark.lab);
}

function withId(stem: string, labId: string): string {
  return `${stem.replace(/-+$/, "")}-${labId.slice(0, 6)}`;
}
