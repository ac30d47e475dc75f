// A pool as the notes on its target tell it. Their words are a stored format, and hold no secret.
import type { LabelledLab } from "../../engine/contracts/inventory.js";

// A lab that is about to expire could be reaped between a claim and its new expiry.
const LEAST_LEFT_MS = 120_000;

export interface Terms {
  size: number;
  /** For how long a lab waits. */
  seconds: number;
  slots?: number;
}

export interface Member {
  labId: string;
  /** Of what it was built from. */
  digest: string;
  /** In seconds since 1970. After it, a lab that is not ready has been given up. */
  builtBy: number;
}

/** `claimed` is a job's. Those after it are of no use, and `gone` has only its notes left. */
export type State = "building" | "waiting" | "claimed" | "stale" | "expired" | "broken" | "abandoned" | "gone";

export interface Entry extends Member {
  isReady: boolean;
  isTaken: boolean;
}

/** `key` tells one pool from another. */
export const note = {
  terms: (key: string, { size, seconds, slots = 0 }: Terms): string => `pool ${key} ${size} ${seconds} ${slots}`,
  member: (key: string, { labId, digest, builtBy }: Member): string => `lab ${key} ${labId} ${digest} ${builtBy}`,
  ready: (labId: string): string => `ready ${labId}`,
  /** Whoever adds this one has the lab, to use it or to remove it. */
  taken: (labId: string): string => `taken ${labId}`,
};

/** There are two only while one replaces the other. */
export function termsIn(notes: string[], key: string): Terms[] {
  return fieldsOf(notes, `^pool ${key} (\\d+) (\\d+) (\\d+)$`).map(([size, seconds, slots]) => ({
    size: Number(size),
    seconds: Number(seconds),
    slots: Number(slots) || undefined,
  }));
}

/** The oldest first. */
export function entriesIn(notes: string[], key: string): Entry[] {
  return fieldsOf(notes, `^lab ${key} ([\\da-f]+) ([\\da-f]+) (\\d+)$`)
    .map(([labId = "", digest = "", builtBy]) => ({
      ...{ labId, digest, builtBy: Number(builtBy) },
      isReady: notes.includes(note.ready(labId)),
      isTaken: notes.includes(note.taken(labId)),
    }))
    .sort((one, other) => one.builtBy - other.builtBy);
}

/** In the order in which they may go, so that the lab never looks free. */
export function notesOfLab(notes: string[], labId: string): string[] {
  return notes.filter((text) => text.split(" ").includes(labId)).sort();
}

/** Those of labs that no pool lists any more. */
export function looseIn(notes: string[]): string[] {
  const listed = fieldsOf(notes, "^lab \\w+ (\\w+) ").flat();
  return notes.filter((text) => /^(ready|taken) /.test(text) && !listed.includes(text.slice("ready ".length)));
}

export interface Sight {
  /** From a survey after the notes were listed. */
  lab?: LabelledLab;
  now: Date;
  digest: string;
  nodes: number;
  /** It was being built on this machine, by a process that has ended. */
  hasLostBuilder: boolean;
}

export function stateOf(entry: Entry, { lab, now, digest, nodes, hasLostBuilder }: Sight): State {
  if (!entry.isReady) {
    if (hasLostBuilder || entry.builtBy * 1000 < now.getTime()) return "abandoned";
    return entry.digest === digest && !entry.isTaken ? "building" : "stale";
  }
  if (!lab) return "gone";
  const leftMs = Date.parse(lab.mark.expires ?? "") - now.getTime();
  if (entry.isTaken) return leftMs <= 0 ? "abandoned" : "claimed";
  if (leftMs < LEAST_LEFT_MS) return "expired";
  if (entry.digest !== digest) return "stale";
  return lab.machines.filter(({ running }) => running).length === nodes ? "waiting" : "broken";
}

function fieldsOf(notes: string[], pattern: string): string[][] {
  const expression = new RegExp(pattern);
  return notes.flatMap((text) => {
    const found = expression.exec(text);
    return found ? [found.slice(1)] : [];
  });
}
