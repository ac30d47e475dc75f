// The class's cache of Docker Hub comes before its first seat, and goes with its last.
import { readDeployment } from "../../components/state/deployment.js";
import { withTarget } from "../../engine/catalogue.js";
import { cachePlan } from "../../engine/class/cache/plan.js";
import { warmCache } from "../../engine/class/cache/warm.js";
import { readClassRecord, type ClassRecord } from "../../engine/class/record.js";
import { runTask, type Context } from "../../engine/contracts/events.js";
import { expiryOf } from "../../engine/contracts/inventory.js";
import type { Target } from "../../engine/contracts/target.js";
import { cacheName } from "../../engine/lab/copy-names.js";
import type { Pattern } from "../../engine/lab/pattern.js";
import { removePlanFile, writePlanFile } from "../../engine/lab/plan-file.js";
import type { Confirm } from "../confirm.js";
import { destroy } from "../destroy.js";
import { surveyLabs } from "../inventory.js";
import type { Extent } from "../lab-stack.js";
import { up } from "../up.js";
import { asOneLine } from "./each-seat.js";

/** Repairs it too, and admits the seats of the record. */
export function bringCacheUp(
  pattern: Pattern,
  record: ClassRecord,
  extent: Extent,
  confirm: Confirm,
  context: Context,
): Promise<void> {
  const plan = cachePlan(pattern, record);
  return runTask(context, { phase: "seats", title: `Bring up ${plan.name}` }, async (context) => {
    await up(writePlanFile(plan), confirm, asOneLine(context), extent);
    const cache = !extent.onlyMachines && (await readDeployment(plan.name, context));
    if (cache && pattern.plan.cluster.version) await warmCache(cache, pattern.plan, context);
  });
}

export function destroyCache(pattern: Pattern, record: ClassRecord, context: Context): Promise<void> {
  const plan = cachePlan(pattern, record);
  return runTask(context, { phase: "seats", title: `Destroy ${plan.name}` }, async (context) => {
    await destroy(writePlanFile(plan), () => Promise.resolve(), asOneLine(context));
    // One whose state is lost still carries the class's ID.
    await onCache(pattern, record, context, (target) => target.sweep(context));
    removePlanFile(plan.name);
  });
}

export async function stampCacheExpiry(pattern: Pattern, context: Context): Promise<void> {
  const record = readClassRecord(pattern);
  const expires = record?.cache && expiryOf(record.seats.map((seat) => seat.expires));
  if (expires) await onCache(pattern, record, context, async (target) => target.setExpiry?.(expires, context));
}

async function onCache(
  { plan }: Pattern,
  { id }: ClassRecord,
  context: Context,
  work: (target: Target) => Promise<void>,
): Promise<void> {
  const labs = await surveyLabs(plan, context);
  const found = labs.find(({ mark }) => mark.class === id && mark.lab === cacheName(plan.name));
  if (found) await withTarget(plan.target, found.mark, work);
}
