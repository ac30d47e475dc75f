// A verb applies the plan that it has read or asked about, whatever the lab file says by the time that Pulumi runs. A
// user's own program and the provider are other processes, and get that plan in a file. They find the file only through
// a variable that the verb hands down, so one that a killed verb has left counts for nothing.
import { readFileSync, rmSync } from "node:fs";
import { difference } from "es-toolkit";
import { refusal } from "../../engine/contracts/error.js";
import type { Plan } from "../../engine/contracts/plan.js";
import { home } from "../../engine/lab/home.js";
import { refuseWhileUnfinished } from "../../engine/lab/unfinished.js";
import { lossesBetween } from "../../engine/lifecycle/changes.js";
import { writePrivate } from "../../engine/workstation/private-file.js";
import { isSecret, withoutValues } from "../../engine/workstation/secrets.js";

const VARIABLE = "LABWRIGHT_HELD_PLAN";

export interface HeldPlan {
  plan: Plan;
  /** The lab file, as an absolute path. */
  file: string;
  /** The verb has made the machines as the plan says, and only the state has to follow. */
  isRewind?: boolean;
  /** Otherwise: the plan that the lab had when the user was asked. */
  before?: Plan;
}

/** `work` gets the variables for its Pulumi. */
export async function holdingPlan<T>(held: HeldPlan, work: (env: Record<string, string>) => Promise<T>): Promise<T> {
  const path = writePrivate(home.heldPlan(held.plan.name), JSON.stringify(withoutValues(held)));
  try {
    return await work({ [VARIABLE]: path });
  } finally {
    rmSync(path, { force: true });
  }
}

export function isRewinding(lab: string): boolean {
  const held = heldPlan();
  return held?.plan.name === lab && held.isRewind === true;
}

/** For a program that makes its lab from a file. Undefined if no verb holds a plan for that lab. */
export function heldPlanFor(file: string, readOwn: () => Plan): HeldPlan | undefined {
  const held = heldPlan();
  if (!held) return undefined;
  if (held.file !== file && held.plan.name !== readOwn().name) return undefined;
  return held.isRewind ? { ...held, plan: withValuesFrom(readOwn(), held.plan, []) as Plan } : held;
}

/** For a program that has the lab's settings in itself. They count, unless they destroy more than was asked about. */
export function orHeldPlan(own: Plan): Plan {
  const held = heldPlan();
  if (held?.plan.name === own.name && held.isRewind) return withValuesFrom(own, held.plan, []) as Plan;
  refuseWhileUnfinished(own.name);
  if (held?.plan.name !== own.name || !held.before) return own;
  const unasked = difference(lossesBetween(held.before, own), lossesBetween(held.before, held.plan));
  if (unasked.length === 0) return own;
  throw refusal(
    "lab.program-differs",
    `The Pulumi program ${unasked.join(", ")}, and ${held.file} does not say so.`,
    "Make the two agree, or run `pulumi up`, which shows what the program does.",
    own.name,
  );
}

/** The values of a held plan's secrets come from the same places in the program's. */
function withValuesFrom(own: unknown, held: unknown, path: string[]): unknown {
  if (typeof held !== "object" || held === null) return held;
  const at = (key: string | number): unknown => (own as Record<string, unknown> | undefined)?.[key];
  if (isSecret(held) && "value" in held) {
    if (at("value") !== undefined) return own;
    const message = `The lab had a Pulumi secret at ${path.join(".")}, and its settings no longer have one there.`;
    throw refusal("secret.missing", message, "Put it back, and run this again.");
  }
  if (Array.isArray(held)) return held.map((item, index) => withValuesFrom(at(index), item, [...path, `${index}`]));
  return Object.fromEntries(
    Object.entries(held).map(([key, value]) => [key, withValuesFrom(at(key), value, [...path, key])]),
  );
}

function heldPlan(): HeldPlan | undefined {
  const path = process.env[VARIABLE];
  // Once the verb has ended, the file is gone, and the Pulumi that it has left fails here.
  return path ? (JSON.parse(readFileSync(path, "utf8")) as HeldPlan) : undefined;
}
