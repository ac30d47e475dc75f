import { addonAccessOf, type Deployment, requireCluster } from "../components/state/deployment.js";
import type { CauseReport } from "../engine/contracts/cause.js";
import type { CheckResult } from "../engine/contracts/check.js";
import type { Context } from "../engine/contracts/events.js";
import { installsCluster } from "../engine/contracts/plan.js";
import { checkLab } from "../engine/gates/check-lab.js";

export function hasOnlyRancher({ plan, installation, setup }: Deployment): boolean {
  return Boolean(!installsCluster(plan) && !installation && setup && plan.addons?.rancher);
}

/** Zero seconds means once. */
export function runGatesOf(lab: Deployment, timeoutSeconds: number, context: Context): Promise<CheckResult[]> {
  const running = hasOnlyRancher(lab) ? { plan: lab.plan, endpoints: lab.site?.endpoints ?? {} } : requireCluster(lab);
  return checkLab({ ...running, machines: lab.machines, addons: addonAccessOf(lab) }, timeoutSeconds, context);
}

export async function causesOf(lab: Deployment, checks: CheckResult[], context: Context): Promise<CauseReport[]> {
  const [{ diagnose }, { patientOf }] = await Promise.all([
    import("../engine/doctor/diagnose.js"),
    import("./find-lab.js"),
  ]);
  return (await diagnose(patientOf(lab), checks, context)).causes;
}
