// A seat, or the lab of a pipeline, has no lab file. Its finished plan is kept under the home, and the verbs take that
// file in the place of one.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { basename, dirname } from "node:path";
import { z } from "zod";
import { codeOf, LabError } from "../contracts/error.js";
import type { Plan } from "../contracts/plan.js";
import { WHOLE_TREE } from "../workstation/busy-files.js";
import { writePrivate } from "../workstation/private-file.js";
import { home, PLAN_FILE } from "./home.js";

export const storedPlan = z.custom<Plan>((plan) => Array.isArray((plan as Partial<Plan> | undefined)?.nodes));

/** A stored format. */
const fileSchema = z.object({ format: z.literal(1), plan: storedPlan });

export function isPlanFile(file: string): boolean {
  return basename(file) === PLAN_FILE;
}

/** Returns its path. */
export function writePlanFile(plan: Plan): string {
  return writePrivate(home.planFile(plan.name), JSON.stringify({ format: 1, plan }, null, 2));
}

export function readPlanFile(file: string): Plan {
  try {
    return fileSchema.parse(JSON.parse(readFileSync(file, "utf8"))).plan;
  } catch (cause) {
    const isGone = codeOf(cause) === "ENOENT";
    const message = `${file} ${isGone ? "is gone, as its lab is" : "is damaged, or from a newer version of Labwright"}.`;
    const fix = "Name a lab file with -f FILE.";
    const code = isGone ? "lab.missing" : "lab.unreadable";
    throw new LabError({ category: "input", code, subject: file, message, fix }, { cause });
  }
}

/** With all that lies beside it. */
export function removePlanFile(lab: string): void {
  rmSync(dirname(home.planFile(lab)), { recursive: true, force: true });
}

export function forgetCopy(lab: string): void {
  rmSync(home.lab(lab), WHOLE_TREE);
  // While its stack is left, as by a full disk, these files lead `reap` and the pool's next command to it.
  if (existsSync(home.project(lab))) return;
  removePlanFile(lab);
  rmSync(home.pooled(lab), { force: true });
}
