/** Something that is wrong because of a cause: another cause's ID, or a gate's. */
export interface Consequence {
  id: string;
  nodes: string[];
  summary: string;
}

/** A root cause, as users and their scripts get it. */
export interface CauseReport {
  id: string;
  /** The nodes at fault, not those that suffer from it. */
  nodes: string[];
  summary: string;
  evidence: string[];
  fix: string;
  consequences: Consequence[];
}
