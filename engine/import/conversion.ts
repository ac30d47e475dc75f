import type { Settings } from "../contracts/description.js";
import type { ImportedNode } from "./hosts.js";
import type { Notes } from "./notes.js";
import type { Secrets } from "./secrets.js";

export interface Conversion {
  notes: Notes;
  secrets: Secrets;
  /** The lab's name, if the user has chosen one. */
  name?: string;
  /** A path of the file, as the lab file must spell it. */
  rebase(path: string): string;
}

export interface Converted {
  /** In the shape of a lab file. */
  lab: Settings & { name: string; nodes: ImportedNode[] };
  /** What the file says and a lab cannot, which the doctor needs all the same. */
  asWritten?: { release?: string; images?: unknown; keys: Record<string, string>; bastionKey?: string };
}
