import { openTarget } from "../../engine/catalogue.js";
import type { Plan } from "../../engine/contracts/plan.js";
import type { LabLabels, Target } from "../../engine/contracts/target.js";
import { perPulumiRun } from "../../engine/lab/pulumi-run.js";

const ownTargets = perPulumiRun(() => new Map<string, Promise<Target>>());

/** All resources of a lab share one target, and so one login. */
export function targetOf(settings: Plan["target"], mark: LabLabels): Promise<Target> {
  const opened = ownTargets();
  const key = JSON.stringify([mark.labId, mark.expires, settings]);
  const target = opened.get(key) ?? openTarget(settings, mark);
  opened.set(key, target);
  return target;
}

export async function closeTargets(): Promise<void> {
  const opened = ownTargets();
  const targets = [...opened.values()];
  opened.clear();
  await Promise.allSettled(targets.map(async (target) => (await target).close()));
}
