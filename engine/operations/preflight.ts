import { type Diagnosis, judge } from "../checks/diagnosis/judge.js";
import { type Context, runTask, warn } from "../contracts/events.js";
import { examine } from "./diagnose.js";
import type { Patient } from "./patient.js";
import { failWith } from "./verdict.js";

export function preflight(patient: Patient, context: Context): Promise<Diagnosis> {
  return runTask(context, { phase: "preflight", title: "Run the preflight checks" }, async (context) =>
    judge(await examine(patient, { purpose: "preflight" }, context)),
  );
}

/** Throws if an installer cannot work on these nodes. */
export function requirePreflight(patient: Patient, context: Context): Promise<void> {
  return runTask(context, { phase: "preflight", title: "Run the preflight checks" }, async (context) => {
    const diagnosis = judge(await examine(patient, { purpose: "preflight" }, context));
    passOnWarnings(diagnosis, context);
    refuseUnless(diagnosis, "Preflight failed, so the installer was not run.", context);
  });
}

/** For machines that are someone's already: throws, before the baseline changes them, if they are the wrong ones. */
export function requireAdmission(patient: Patient, context: Context): Promise<void> {
  return runTask(context, { phase: "preflight", title: "Check whose machines these are" }, async (context) => {
    const diagnosis = judge(await examine(patient, { purpose: "admission" }, context));
    refuseUnless(diagnosis, "Preflight failed, so nothing was changed on the nodes.", context);
  });
}

export function passOnWarnings({ checks }: Diagnosis, context: Context): void {
  for (const { status, summary, fix } of checks) if (status === "warn") warn(context, `${summary}. ${fix}`);
}

export function refuseUnless(diagnosis: Diagnosis, message: string, context: Context): void {
  if (!diagnosis.ok) throw failWith(diagnosis, { category: "preflight", code: "preflight.failed", message }, context);
}
