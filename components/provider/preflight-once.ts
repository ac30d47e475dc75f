import type { Context } from "../../engine/contracts/events.js";
import { requirePreflight } from "../../engine/doctor/preflight.js";
import type { Inputs } from "../resource-shapes.js";

// A provider process serves one update, in which both the footprint and the installation may ask.
const passed = new Set<string>();

export async function preflightOnce({ identity, ...fleet }: Inputs<"footprint">, context: Context): Promise<void> {
  if (passed.has(fleet.plan.name)) return;
  await requirePreflight({ ...fleet, prepared: true, state: identity }, context);
  passed.add(fleet.plan.name);
}
