import { LabError, outage } from "../contracts/error.js";
import { type Context, progress } from "../contracts/events.js";
import type { Host } from "../contracts/host.js";
import type { Step } from "../contracts/step.js";

export interface Difference {
  step: Step;
  drift: string[];
}

/** Inspects all steps side by side. */
export async function differences(host: Host, steps: Step[], context: Context): Promise<Difference[]> {
  const all = await Promise.all(steps.map(async (step) => ({ step, drift: await step.inspect(host, context) })));
  return all.filter(({ drift }) => drift.length > 0);
}

/** Applies the steps that differ, in order, and each at most once. One step may upset another, so all are inspected again. */
export async function converge(host: Host, steps: Step[], context: Context): Promise<void> {
  const applied = new Set<Step>();
  for (;;) {
    const found = await differences(host, steps, context);
    if (found.length === 0) return;
    const stubborn = found.filter(({ step }) => applied.has(step));
    if (stubborn.length > 0) throw stillDiffers(host, stubborn);
    for (const { step, drift } of found) {
      progress(context, `${step.id}: ${drift.join("; ")}`);
      await step.apply(host, context);
      applied.add(step);
    }
  }
}

function stillDiffers(host: Host, found: Difference[]): LabError {
  return outage(
    "baseline.still-differs",
    `${host.name} still differs from the plan after its set-up: ${found.flatMap(({ drift }) => drift).join("; ")}.`,
    found[0]?.step.lastResort ??
      `Something on ${host.name} overrides or undoes the setting. Remove that, then run \`labwright up\` again.`,
    host.name,
  );
}
