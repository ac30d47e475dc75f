import { setTimeout as sleep } from "node:timers/promises";
import { chunk, random } from "es-toolkit";
import { refusal } from "../../engine/contracts/error.js";
import { type Context, progress } from "../../engine/contracts/events.js";
import type { Leases } from "../../engine/contracts/inventory.js";
import type { LabLabels } from "../../engine/contracts/target.js";
import type { Pattern } from "../../engine/lab/pattern.js";
import { slotsOf } from "../../engine/plan/addresses.js";

export const USUAL_SLOTS = 10;
// Drawn at random, so that waiting jobs do not all look at once.
const PAUSE_MS = [1000, 4000] as const;

/** A slot is an address for each node. Without a count, there are as many as fit, up to the usual number. */
export function slotsFor({ plan, pool }: Pattern, count?: number): string[][] {
  const size = plan.nodes.length;
  const slots = chunk(slotsOf(pool, size * (count ?? USUAL_SLOTS)), size).filter((slot) => slot.length === size);
  if (slots.length >= (count ?? 1)) return slots;
  throw refusal(
    "run.subnet-full",
    `${plan.network.subnet} has room for ${slots.length} slots of ${size} addresses, and not for ${count}.`,
    "Lower --slots or network.firstAddress, or use a larger subnet.",
    "network.subnet",
  );
}

/** Waits for as long as it takes. The queue keeps no order. */
export async function takeSlot(
  leases: Leases,
  slots: string[][],
  holder: LabLabels,
  context: Context,
): Promise<string[]> {
  for (;;) {
    const held = await leases.held(context);
    for (const slot of slots.filter((slot) => !slot.some((address) => held.has(address))))
      if (await leases.take(slot, holder, context)) return slot;
    progress(context, `all ${slots.length} slots are taken; \`labwright reap\` frees those of expired labs`);
    await sleep(random(...PAUSE_MS), undefined, { signal: context.signal });
  }
}
