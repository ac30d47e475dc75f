import type { Context } from "../../engine/contracts/events.js";
import { requirePreflight } from "../../engine/doctor/preflight.js";
import type { Lab } from "../../engine/lab/lab.js";

// A provider process serves one update, in which both the footprint and the installation may ask.
const passed = new Set<string>();

export async function preflightOnce(lab: Lab, context: Context): Promise<void> {
  if (passed.has(lab.plan.name)) return;
  await requirePreflight(lab, context);
  passed.add(lab.plan.name);
}
