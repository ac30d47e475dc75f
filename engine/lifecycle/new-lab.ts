import { withTarget } from "../catalogue.js";
import { runTask, type Context } from "../contracts/events.js";
import type { Plan } from "../contracts/plan.js";
import { newLabels } from "../lab/new-labels.js";
import { refuseDeviceName } from "../workstation/windows.js";
import { readRecord } from "../lab/record.js";

/** For a lab that is new to this home. It comes before anything is downloaded, built or stored. */
export async function checkWorkstation(plan: Plan, context: Context): Promise<void> {
  if (readRecord(plan.name)) return;
  refuseDeviceName(plan.name);
  await withTarget(plan.target, newLabels(plan.name), async (target) => {
    const check = target.checkWorkstation?.bind(target, plan);
    if (check) await runTask(context, { phase: "machines", title: "Check this machine" }, check);
  });
}
