// Takes labs out of a pool.
import { existsSync, readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { withTarget } from "../../engine/catalogue.js";
import { quietly, runTask, type Context } from "../../engine/contracts/events.js";
import { home } from "../../engine/lab/home.js";
import { newLabels } from "../../engine/lab/new-labels.js";
import { forgetCopy } from "../../engine/lab/plan-file.js";
import { holderOf } from "../../engine/workstation/lock.js";
import { removeByLabels, removeRemains, unlessBusy } from "../ci/remove.js";
import { entriesIn, looseIn } from "./ledger.js";
import type { Pool, PooledLab } from "./pool.js";

const BUILDER_SECONDS = 120;

/** Returns the names of those that it has removed. One that a job has claimed meanwhile stays. */
export async function discard(pool: Pool, labs: PooledLab[], context: Context): Promise<string[]> {
  const removed = [];
  for (const lab of labs) {
    if (lab.state === "gone") {
      await finishRemoval(pool, lab, context);
      continue;
    }
    const isFree = lab.state === "abandoned" || !lab.isReady;
    const isTaken = await pool.take(lab, context);
    // It may have become ready, and a job's, since the look.
    if (!isTaken && (!isFree || (!lab.isReady && (await pool.entryOf(lab, context))?.isReady))) continue;
    await runTask(context, { phase: "destroy", title: `Remove ${lab.name}` }, async (context) => {
      if (!lab.isReady && lab.state !== "abandoned") await awaitBuilder(pool, lab, context);
      // If we are killed, it must not pass for a job's until it expires.
      if (lab.isReady && isTaken) await expire(pool, lab, context);
      await remove(pool, lab, context);
    });
    removed.push(lab.name);
  }
  return removed;
}

/** What killed commands have left on the target, and what this home still has of labs that others have used up. */
export async function tidy(pool: Pool, context: Context): Promise<void> {
  const built = [];
  for (const name of existsSync(home.pooled()) ? readdirSync(home.pooled()) : []) {
    // A job may remove it just now.
    const [key, labId = ""] = (await readFile(home.pooled(name), "utf8").catch(() => "")).split(" ");
    const isOfPool = key === pool.key && name === pool.nameOf({ labId });
    if (isOfPool && (await holderOf(home.poolTurn(name))) === undefined) built.push(newLabels(name, labId));
  }
  const notes = await pool.inventory.notes.list(context);
  const listed = entriesIn(notes, pool.key).map(({ labId }) => labId);
  for (const mark of built.filter(({ labId }) => !listed.includes(labId))) await removeRemains(mark, quietly(context));
  for (const text of looseIn(notes)) await pool.inventory.notes.remove(text, context);
}

async function remove(pool: Pool, lab: PooledLab, context: Context): Promise<void> {
  await removeByLabels(pool.pattern.plan.target, newLabels(lab.name, lab.labId), quietly(context));
  forgetCopy(lab.name);
  await pool.forget(lab, context);
}

/** Its stack may be left. A job that is still removing it is left to do so. */
async function finishRemoval(pool: Pool, lab: PooledLab, context: Context): Promise<void> {
  if ((await holderOf(home.poolTurn(lab.name))) !== undefined) return;
  await remove(pool, lab, context).catch(unlessBusy);
}

async function expire({ pattern, inventory }: Pool, lab: PooledLab, context: Context): Promise<void> {
  const now = (await inventory.now(context)).toISOString();
  await withTarget(pattern.plan.target, newLabels(lab.name, lab.labId), (target) => target.setExpiry?.(now, context));
}

/** A builder that finds its lab taken removes it. */
async function awaitBuilder(pool: Pool, lab: PooledLab, context: Context): Promise<void> {
  const until = performance.now() + BUILDER_SECONDS * 1000;
  while (performance.now() < until && (await pool.entryOf(lab, context)))
    await sleep(1000, undefined, { signal: context.signal });
}
