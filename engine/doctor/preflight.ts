import { type Context, progress, runTask, warn } from "../contracts/events.js";
import { type Lab, requireDistro } from "../lab/lab.js";
import { examine } from "./diagnose.js";
import type { Evidence } from "./evidence/evidence.js";
import { failWith } from "./failure.js";
import { type Diagnosis, diagnosisOf, namesNoFault } from "./judge.js";

const MOST_LOOKS = 3;

export function preflight(lab: Lab, context: Context): Promise<Diagnosis> {
  requireDistro(lab.plan);
  return runTask(context, { phase: "preflight", title: "Run the preflight checks" }, async (context) =>
    diagnosisOf(await examine(lab, { purpose: "preflight" }, context)),
  );
}

/** Throws if an installer cannot work on these nodes. */
export function requirePreflight(lab: Lab, context: Context): Promise<void> {
  return runTask(context, { phase: "preflight", title: "Run the preflight checks" }, async (context) => {
    const diagnosis = await lookUntilSeen(lab, "preflight", context);
    passOnWarnings(diagnosis, context);
    refuseUnless(diagnosis, "Preflight failed, so the installer was not run.", context);
  });
}

/** What ran out of time is tried again, with deadlines that have learnt from it. */
export async function lookUntilSeen(lab: Lab, purpose: Evidence["purpose"], context: Context): Promise<Diagnosis> {
  for (let look = 1; ; look++) {
    const evidence = await examine(lab, { purpose }, context);
    const diagnosis = await diagnosisOf(evidence);
    if (diagnosis.ok || !diagnosis.causes.every(namesNoFault) || look === MOST_LOOKS) return diagnosis;
    progress(context, `looking again. ${diagnosis.causes[0]?.evidence[0]}`);
  }
}

export function passOnWarnings({ checks }: Diagnosis, context: Context): void {
  for (const { status, summary, fix } of checks) if (status === "warn") warn(context, `${summary}. ${fix}`);
}

export function refuseUnless(diagnosis: Diagnosis, message: string, context: Context): void {
  if (!diagnosis.ok) throw failWith(diagnosis, { category: "preflight", code: "preflight.failed", message }, context);
}
