import pLimit from "p-limit";
import { readDeployment } from "../../components/state/deployment.js";
import { locateStack } from "../../components/state/location.js";
import { hasInventory, openInventory, openTarget } from "../../engine/catalogue.js";
import { codeOf, LabError, messageOf, outage, refusal, toLabError } from "../../engine/contracts/error.js";
import { type Context, runTask, warn } from "../../engine/contracts/events.js";
import type { Inventory, LabelledLab } from "../../engine/contracts/inventory.js";
import type { Plan } from "../../engine/contracts/plan.js";
import type { LabLabels } from "../../engine/contracts/target.js";
import { isCopyOf } from "../../engine/lab/copy-names.js";
import { planFromFile } from "../../engine/lab/load.js";
import { removePlanFile } from "../../engine/lab/plan-file.js";
import { turnHolder } from "../../engine/lab/turn.js";
import { loadStack } from "../update.js";

const AT_ONCE = 4;
// The Pulumi of a killed command ends within seconds. Whether another machine's lives cannot be seen from here.
const PATIENCE = { waitSeconds: 5, foreignSeconds: 3 * 3600 };

export interface Reaped extends LabLabels {
  machines: string[];
  removed: boolean;
  error?: LabError;
}

/** Takes the runs and seats that were made from a lab file of this name, in its folder; with `all`, any lab. */
export async function reap(
  file: string,
  { remove, all }: { remove: boolean; all: boolean },
  context: Context,
): Promise<{ expired: Reaped[]; others: number; othersExpired: number; brokenLeases: string[] }> {
  const plan = planFromFile(file);
  if (!hasInventory(plan)) throw nothingToReap(plan);
  const inventory = await openInventory(plan.target);
  try {
    const { expired: everyExpired, others } = await look(inventory, context);
    const expired = everyExpired.filter((lab) => all || (!lab.isElsewhere && isCopyOf(plan.name, lab.mark)));
    const counts = { others, othersExpired: everyExpired.length - expired.length };
    const entryOf = ({ mark, machines }: LabelledLab): Reaped => ({
      ...mark,
      machines: machines.map(({ name }) => name),
      removed: false,
    });
    if (!remove) return { expired: expired.map(entryOf), ...counts, brokenLeases: [] };
    const results = await pLimit(AT_ONCE).map(expired, (lab) =>
      runTask(context, { phase: "destroy", title: `Reap ${lab.mark.lab} (${lab.mark.labId})` }, async (context) => {
        const quiet: Context = {
          signal: AbortSignal.any([context.signal]),
          emit: (event) => event.type === "warning" && context.emit(event),
        };
        // It may have been extended while others were removed.
        const isDue = (await look(inventory, quiet)).expired.some(({ mark }) => mark.labId === lab.mark.labId);
        if (isDue) await removeLab(plan.target, lab.mark, quiet);
        return { ...entryOf(lab), removed: isDue };
      }).catch((error: unknown) => ({ ...entryOf(lab), error: toLabError(error) })),
    );
    context.signal.throwIfAborted();
    return { expired: results, ...counts, brokenLeases: (await inventory.leases?.breakAbandoned(context)) ?? [] };
  } finally {
    await inventory.close();
  }
}

async function look(inventory: Inventory, context: Context): Promise<{ expired: LabelledLab[]; others: number }> {
  const now = (await inventory.now(context)).toISOString();
  const labs = await inventory.survey(context);
  const expired = labs.filter(({ mark }) => mark.expires !== undefined && mark.expires <= now);
  return { expired, others: labs.length - expired.length };
}

/** Through its stack where that is at hand, so that its lock counts and no state is left. The marks alone will do. */
async function removeLab(settings: Plan["target"], mark: LabLabels, context: Context): Promise<void> {
  // Anyone who may edit a VM can write a mark, and the name becomes a path.
  if (/^[a-z0-9][a-z0-9-]*$/.test(mark.lab))
    await removeStack(mark, context).catch((error: unknown) => {
      if (codeOf(error) === "lab.busy" || context.signal.aborted) throw error;
      warn(context, `The state of ${mark.lab} stays as it is: ${messageOf(error)}`);
    });
  const target = await openTarget(settings, mark);
  await target.sweep(context).finally(() => target.close());
}

async function removeStack({ lab, labId }: LabLabels, context: Context): Promise<void> {
  const location = locateStack(lab);
  if (!location.isInline || (await readDeployment(lab, context))?.scope?.mark.labId !== labId) return;
  const holder = await turnHolder(lab);
  if (holder !== undefined) {
    const message = `Another command is at work on ${lab}: process ${holder}.`;
    throw outage("lab.busy", message, "Wait until it has finished.", lab);
  }
  await (await loadStack(context)).destroyStack(location, context, PATIENCE);
  removePlanFile(lab);
}

function nothingToReap({ target }: Plan): LabError {
  const message = `The ${target.kind} target has no classes and no runs, so none of its labs can expire.`;
  return refusal("target.unable", message, "Name a lab file of vsphere or local.");
}
