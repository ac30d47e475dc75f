import { rmSync } from "node:fs";
import { isAbandoned, readDeployment } from "../../components/state/deployment.js";
import { locateStack } from "../../components/state/location.js";
import { withTarget } from "../../engine/catalogue.js";
import { codeOf, messageOf, outage } from "../../engine/contracts/error.js";
import { warn, type Context } from "../../engine/contracts/events.js";
import type { Plan } from "../../engine/contracts/plan.js";
import type { LabLabels } from "../../engine/contracts/target.js";
import { home } from "../../engine/lab/home.js";
import { forgetCopy } from "../../engine/lab/plan-file.js";
import { turnHolder } from "../../engine/lab/turn.js";
import { WHOLE_TREE } from "../../engine/workstation/busy-files.js";
import { loadStack } from "../update.js";

// The Pulumi of a killed command ends within seconds. Whether another machine's lives cannot be seen from here.
const PATIENCE = { waitSeconds: 5, foreignSeconds: 3 * 3600 };

/** Through its stack where that is at hand, so that its lock counts and no state is left. The marks alone will do. */
export async function removeByLabels(settings: Plan["target"], mark: LabLabels, context: Context): Promise<void> {
  // Anyone who may edit a VM can write a mark, and the name becomes a path.
  if (/^[a-z0-9][a-z0-9-]*$/.test(mark.lab)) await removeState(mark, context);
  await withTarget(settings, mark, (target) => target.sweep(context));
}

/** For a copy of which the target has nothing. */
export async function removeRemains(mark: LabLabels, context: Context): Promise<void> {
  if (!(await removeState(mark, context).catch(unlessBusy))) return;
  rmSync(home.project(mark.lab), WHOLE_TREE);
  forgetCopy(mark.lab);
}

/** Another command is removing the same. */
export function unlessBusy(error: unknown): void {
  if (codeOf(error) !== "lab.busy") throw error;
}

/** False, after a warning, if it stays. */
function removeState(mark: LabLabels, context: Context): Promise<boolean> {
  return removeStack(mark, context).then(
    () => true,
    (error: unknown) => {
      if (codeOf(error) === "lab.busy" || context.signal.aborted) throw error;
      warn(context, `The state of ${mark.lab} stays as it is: ${messageOf(error)}`);
      return false;
    },
  );
}

async function removeStack({ lab, labId }: LabLabels, context: Context): Promise<void> {
  const location = locateStack(lab);
  if (!location.isInline) return;
  const deployed = await readDeployment(lab, context);
  if (!(deployed ? deployed.scope?.mark.labId === labId : await isAbandoned(location, context))) return;
  const holder = await turnHolder(lab);
  if (holder !== undefined) {
    const message = `Another command is at work on ${lab}: process ${holder}.`;
    throw outage("lab.busy", message, "Wait until it has finished.", lab);
  }
  await (await loadStack(context)).destroyStack(location, context, PATIENCE);
  forgetCopy(lab);
}
