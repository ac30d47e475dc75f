import type { Context } from "./events.js";
import type { MachineStatus, LabLabels } from "./target.js";

/** A lab as its marks alone show it. One that holds only a lease has no machines, and no owner. */
export interface LabelledLab {
  mark: LabLabels;
  machines: MachineStatus[];
  /** It is in another folder of the place than the one that the settings name. */
  isElsewhere?: boolean;
}

/** Addresses that one lab at a time may hold, whichever machine asks. A lab's sweep gives its own back. */
export interface Leases {
  held(context: Context): Promise<Set<string>>;
  /** Takes all of them, or none. */
  take(addresses: string[], holder: LabLabels, context: Context): Promise<boolean>;
  /** Breaks those whose taker died before it had signed them. Returns their addresses. */
  breakAbandoned(context: Context): Promise<string[]>;
}

/** Short texts of lower-case words and numbers, which all who use a place share. Each is there once at most. */
export interface Notes {
  list(context: Context): Promise<string[]>;
  /** False if it is there already. Of many who add it at once, at most one is told true. */
  add(text: string, context: Context): Promise<boolean>;
  /** Succeeds on one that is gone. */
  remove(text: string, context: Context): Promise<void>;
}

/** All the labs of one place, whoever made them. */
export interface Inventory {
  /** The same for all inventories that show the same labs. */
  place: string;
  /** The clock by which labs expire there. */
  now(context: Context): Promise<Date>;
  /** From one listing. */
  survey(context: Context): Promise<LabelledLab[]>;
  /** Absent where each lab has a network of its own. */
  leases?: Leases;
  notes: Notes;
  close(): Promise<void>;
}

/** Connects on first use. With a mark, it is the place of that lab, which the settings may not tell. */
export type OpenInventory<Settings = Record<string, unknown>> = (settings: Settings, mark?: LabLabels) => Inventory;

/** The latest. A part without a readable one keeps the whole lab from expiring. */
export function expiryOf(parts: (string | undefined)[]): string | undefined {
  const latest = Math.max(...parts.map((part) => Date.parse(part ?? "")));
  return Number.isFinite(latest) ? new Date(latest).toISOString() : undefined;
}

export function secondsAfter(time: Date, seconds: number): string {
  return new Date(time.getTime() + seconds * 1000).toISOString();
}
