import type { CauseReport } from "../engine/contracts/cause.js";
import type { CheckResult } from "../engine/contracts/check.js";
import type { Context } from "../engine/contracts/events.js";
import { checkLab } from "../engine/gates/check-lab.js";
import { hasOnlyRancher, type Lab, requireCluster } from "../engine/lab/lab.js";

/** Zero seconds means once. */
export function runGatesOf(lab: Lab, timeoutSeconds: number, context: Context): Promise<CheckResult[]> {
  const { plan } = hasOnlyRancher(lab) ? lab : requireCluster(lab);
  return checkLab({ ...lab, plan }, timeoutSeconds, context);
}

export async function causesOf(lab: Lab, checks: CheckResult[], context: Context): Promise<CauseReport[]> {
  const { diagnose } = await import("../engine/doctor/diagnose.js");
  return (await diagnose(lab, checks, context)).causes;
}
