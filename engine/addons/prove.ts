import type { CheckResult } from "../contracts/check.js";
import { type Context, runTask } from "../contracts/events.js";
import { diagnose } from "../doctor/diagnose.js";
import { failWith } from "../doctor/failure.js";
import { gateError } from "../gates/run.js";
import { waitOf } from "../host/progress-clock.js";
import { withFleet } from "../lab/fleet.js";
import type { Lab } from "../lab/lab.js";
import { type AddonGatesRequest, runAddonGates } from "./gates/index.js";

/** Throws, with the doctor's causes, unless the gates pass in time. A few that are named get no time to come right. */
export function proveAddons(
  lab: Lab,
  request: Pick<AddonGatesRequest, "access" | "only">,
  context: Context,
): Promise<CheckResult[]> {
  const title = request.only
    ? "Look up Rancher's name"
    : request.access.registration
      ? "Wait for the cluster to turn active"
      : "Run Rancher's gates";
  return runTask(context, { phase: "gates", title }, async (context) => {
    const wait = request.only ? { seconds: 0 } : waitOf(lab.plan.gates);
    const results = await withFleet(lab, (fleet) =>
      runAddonGates({ ...request, fleet, kubeconfig: lab.kubeconfig, wait }, context),
    );
    const failure = gateError(results);
    if (!failure) return results;
    throw failWith(await diagnose(lab, results, context), failure.fields, context);
  });
}
