import { LabError, type LabErrorFields } from "./error.js";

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

/** A failure whose cause the installer has found by itself, so that the doctor need not look. */
export class KnownCause extends LabError {
  readonly report: CauseReport;

  constructor(category: LabErrorFields["category"], cause: Omit<CauseReport, "consequences">) {
    super({
      category,
      code: cause.id,
      subject: cause.nodes.join(", ") || undefined,
      message: cause.summary,
      fix: cause.fix,
    });
    this.report = { ...cause, consequences: [] };
  }
}
