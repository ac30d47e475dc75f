// Single questions to a target's inventory.
import { withInventory } from "../engine/catalogue.js";
import type { Context } from "../engine/contracts/events.js";
import { type Inventory, secondsAfter } from "../engine/contracts/inventory.js";
import type { Plan } from "../engine/contracts/plan.js";

/** By the target's clock. */
export async function expiryAfter({ target }: Plan, seconds: number, context: Context): Promise<string> {
  return secondsAfter(await withInventory(target, (inventory) => inventory.now(context)), seconds);
}

export function surveyLabs({ target }: Plan, context: Context): ReturnType<Inventory["survey"]> {
  return withInventory(target, (inventory) => inventory.survey(context));
}
