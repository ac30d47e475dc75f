import type { CauseReport } from "../contracts/cause.js";
import type { CheckResult } from "../contracts/check.js";
import type { LabErrorFields } from "../contracts/error.js";

/** What every report on a seat starts with. */
export interface SeatLabel {
  seat: number;
  lab: string;
  /** Absent on a spare. */
  owner?: string;
  email?: string;
  expires?: string;
}

/** `partial` means that some of its machines are off or gone. */
export type SeatPower = "running" | "stopped" | "partial" | "missing";

export interface SeatHealth extends SeatLabel {
  /** `unknown` means that it could not be checked, or has not been yet. */
  state: "healthy" | "broken" | "stopped" | "missing" | "unknown";
  checks: CheckResult[];
  causes: CauseReport[];
  error?: Pick<LabErrorFields, "code" | "message" | "fix">;
  checkedAt?: string;
}

/** Why a seat is not healthy, and what to do. */
export function troubleOf({
  causes: [cause],
  error,
}: SeatHealth): { id: string; text: string; fix: string } | undefined {
  if (cause) return { id: cause.id, text: cause.summary, fix: cause.fix };
  return error && { id: error.code, text: error.message, fix: error.fix };
}
