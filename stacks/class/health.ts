import { pick } from "es-toolkit";
import type { SeatHealth } from "../../engine/class/seat.js";
import { toLabError } from "../../engine/contracts/error.js";
import type { Context } from "../../engine/contracts/events.js";
import { diagnose } from "../../engine/doctor/diagnose.js";
import { namesNoFault } from "../../engine/doctor/judge.js";
import { runGatesOf } from "../../engine/gates/check-lab.js";
import { gateError } from "../../engine/gates/run.js";
import { withHosts } from "../../engine/host/hosts.js";
import { sideBySide } from "../../engine/host/side-by-side.js";
import { waitForHost } from "../../engine/host/wait.js";
import { hasOnlyRancher, requireSettled, type Lab } from "../../engine/lab/lab.js";
import { patience } from "../../engine/workstation/patience.js";
import { findLab } from "../find-lab.js";
import { runningLab } from "../running-lab.js";
import type { Classroom } from "./classroom.js";
import { eachSeat } from "./each-seat.js";
import { classStatus } from "./status.js";

export type Finding = Pick<SeatHealth, "state" | "checks" | "causes" | "error">;

export interface Round {
  /** The gates, for this many seconds, or else the doctor. */
  by: { timeoutSeconds: number } | "doctor";
  /** Told of each seat as soon as it is known. */
  onSeat?(health: SeatHealth): void;
}

export const IDLE = {
  stopped: { code: "lab.stopped", message: "Its machines are off.", fix: "Run `labwright class start`." },
  missing: { code: "lab.not-up", message: "It has no machines.", fix: "Run `labwright class up`." },
};

/** The instructor is told the cause even during an exercise. */
export async function classHealth(room: Classroom, round: Round, context: Context): Promise<SeatHealth[]> {
  const listed = new Map((await classStatus(room, context)).map((status) => [status.seat, status]));
  const results = await eachSeat(room, "Check", context, async (file, context, seat) => {
    const { state, machines, ...label } = listed.get(seat.number)!;
    const finding =
      state === "stopped" || state === "missing"
        ? { state, checks: [], causes: [], error: IDLE[state] }
        : await examineSeat(file, round.by, context).catch(unknown);
    const health = { ...label, ...finding, checkedAt: new Date().toISOString() };
    if (!context.signal.aborted) round.onSeat?.(health);
    return health;
  });
  return results.map((result) => (result.error ? { ...result.label, ...unknown(result.error) } : result.value));
}

export async function examineSeat(file: string, by: Round["by"], context: Context): Promise<Finding> {
  const lab = await runningLab(file, context);
  if (lab.plan.cluster.version === undefined && !hasOnlyRancher(lab) && by !== "doctor") return reach(lab, context);
  // A student's own installer keeps its state with the student.
  if (by === "doctor" || (lab.plan.cluster.byHand && !lab.installation && !hasOnlyRancher(lab))) {
    const { ok, checks, causes } = await diagnose(await findLab(file, context), "until-explained", context);
    // Beside an overloaded machine the doctor runs no gates, which tells nothing of the seat.
    const sawNoFault =
      causes.every(namesNoFault) && checks.every(({ id, status }) => id.startsWith("doctor.") || status !== "fail");
    return { state: ok ? "healthy" : sawNoFault ? "unknown" : "broken", checks, causes };
  }
  const checks = await runGatesOf(lab, by.timeoutSeconds, context);
  const failure = gateError(checks);
  if (!failure) return { state: "healthy", checks, causes: [] };
  return {
    state: "broken",
    checks,
    causes: (await diagnose(lab, checks, context)).causes,
    error: unknown(failure).error,
  };
}

/** Prepared nodes have no gates. */
async function reach(lab: Lab, context: Context): Promise<Finding> {
  requireSettled(lab);
  await withHosts(lab.machines, (hosts) =>
    sideBySide(lab.machines, ({ name }) => waitForHost(hosts.get(name), context, 5 * patience(), { patient: false })),
  );
  const summary = "Every node lets the lab user in";
  return { state: "healthy", checks: [{ id: "ssh.login", status: "pass", nodes: [], summary }], causes: [] };
}

export function unknown(error: unknown): Finding {
  return {
    state: "unknown",
    checks: [],
    causes: [],
    error: pick(toLabError(error).fields, ["code", "message", "fix"]),
  };
}
