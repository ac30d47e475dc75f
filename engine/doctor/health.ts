import type { CheckResult } from "../contracts/check.js";
import { runTask, type Context } from "../contracts/events.js";
import { checkFleet, proveLab } from "../gates/check-lab.js";
import { gateError } from "../gates/run.js";
import { waitOf } from "../host/progress-clock.js";
import { withFleet } from "../lab/fleet.js";
import type { Lab } from "../lab/lab.js";
import { watched } from "./watch.js";

/** Waits for the gates. Throws, with the cause, unless they pass in the lab's time. */
export function requireHealth(lab: Lab, context: Context): Promise<CheckResult[]> {
  return watched("gates", lab, context, async (context) => {
    const manner = { wait: waitOf(lab.plan.gates), retriesPulls: true };
    const results = await withFleet(lab, (fleet) => checkFleet(fleet, lab, manner, context));
    const failure = gateError(results);
    if (failure) throw failure;
    return results;
  });
}

/** For what writes to the cluster ahead of the gates, perhaps just after a boot. Throws as `requireHealth` does. */
export function requireApi(lab: Lab & { kubeconfig: string }, title: string, context: Context): Promise<void> {
  const proof = { kubeconfig: lab.kubeconfig, gates: ["etcd.members", "api.ready"] };
  return runTask(context, { phase: "gates", title }, (context) =>
    watched("gates", lab, context, (context) => proveLab(lab, proof, context)),
  );
}
