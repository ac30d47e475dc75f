import pLimit from "p-limit";
import { hasInventory, withInventory } from "../../engine/catalogue.js";
import { LabError, refusal, toLabError } from "../../engine/contracts/error.js";
import { type Context, quietly, runTask } from "../../engine/contracts/events.js";
import type { Inventory, LabelledLab } from "../../engine/contracts/inventory.js";
import type { Plan } from "../../engine/contracts/plan.js";
import type { LabLabels } from "../../engine/contracts/target.js";
import { isCopyOf } from "../../engine/lab/copy-names.js";
import { planFromFile } from "../../engine/lab/load.js";
import { removeNotesOf } from "../pool/pool.js";
import { endedRuns } from "./ended-runs.js";
import { removeByLabels, removeRemains } from "./remove.js";

const AT_ONCE = 4;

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
  return withInventory(plan.target, async (inventory) => {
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
        const quiet = quietly(context, AbortSignal.any([context.signal]));
        // It may have been extended while others were removed.
        const isDue = (await look(inventory, quiet)).expired.some(({ mark }) => mark.labId === lab.mark.labId);
        if (!isDue) return entryOf(lab);
        await removeByLabels(plan.target, lab.mark, quiet);
        await removeNotesOf(lab.mark.labId, inventory, quiet);
        return { ...entryOf(lab), removed: true };
      }).catch((error: unknown) => ({ ...entryOf(lab), error: toLabError(error) })),
    );
    context.signal.throwIfAborted();
    for (const mark of await endedRuns(plan, inventory, context)) await removeRemains(mark, quietly(context));
    return { expired: results, ...counts, brokenLeases: (await inventory.leases?.breakAbandoned(context)) ?? [] };
  });
}

async function look(inventory: Inventory, context: Context): Promise<{ expired: LabelledLab[]; others: number }> {
  const now = (await inventory.now(context)).toISOString();
  const labs = await inventory.survey(context);
  const expired = labs.filter(({ mark }) => mark.expires !== undefined && mark.expires <= now);
  return { expired, others: labs.length - expired.length };
}

function nothingToReap({ target }: Plan): LabError {
  const message = `The ${target.kind} target has no classes and no runs, so none of its labs can expire.`;
  return refusal("target.unable", message, "Name a lab file of vsphere or local.");
}
