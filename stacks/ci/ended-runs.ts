// A job that is killed before its first machine is made, or after its last is removed, leaves no labels to go by.
import { existsSync, readdirSync } from "node:fs";
import { attempt, isEqual } from "es-toolkit";
import type { Context } from "../../engine/contracts/events.js";
import type { Inventory } from "../../engine/contracts/inventory.js";
import type { Plan } from "../../engine/contracts/plan.js";
import type { LabLabels } from "../../engine/contracts/target.js";
import { runName } from "../../engine/lab/copy-names.js";
import { home } from "../../engine/lab/home.js";
import { newLabels } from "../../engine/lab/new-labels.js";
import { readPlanFile } from "../../engine/lab/plan-file.js";

/** The expired runs of this lab file that this home still knows, and of which the target has nothing. */
export async function endedRuns(plan: Plan, inventory: Inventory, context: Context): Promise<LabLabels[]> {
  const now = (await inventory.now(context)).toISOString();
  const target: unknown = JSON.parse(JSON.stringify(plan.target));
  const expired = (existsSync(home.copies()) ? readdirSync(home.copies()) : []).flatMap((name) => {
    // A job may remove it just now.
    const [, copy] = attempt(() => readPlanFile(home.planFile(name)));
    const { labId, expires } = copy?.terms ?? {};
    // This survey says nothing of a namesake on another target.
    const isOurs = labId && name === runName(plan.name, labId) && isEqual(copy?.target, target);
    return isOurs && expires && expires <= now ? [newLabels(name, labId)] : [];
  });
  const surveyed = expired.length > 0 ? await inventory.survey(context) : [];
  return expired.filter(({ labId }) => !surveyed.some(({ mark }) => mark.labId === labId));
}
