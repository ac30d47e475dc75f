// Takes labs out of a pool.
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { runTask, type Context } from "../../engine/contracts/events.js";
import { home } from "../../engine/lab/home.js";
import { newLabels } from "../../engine/lab/new-labels.js";
import { WHOLE_TREE } from "../../engine/workstation/busy-files.js";
import { holderOf } from "../../engine/workstation/lock.js";
import { removeByLabels } from "../ci/remove.js";
import { forgetCopy } from "../ci/temporary-lab.js";
import { entriesIn, looseIn } from "./ledger.js";
import type { Pool, PooledLab } from "./pool.js";

const BUILDER_SECONDS = 120;

/** Returns the names of those that it has removed. One that a job has claimed meanwhile stays. */
export async function discard(pool: Pool, labs: PooledLab[], context: Context): Promise<string[]> {
  const removed = [];
  for (const lab of labs) {
    if (lab.state === "gone") {
      await pool.forget(lab, context);
      continue;
    }
    const isFree = lab.state === "abandoned" || !lab.isReady;
    const isTaken = await pool.take(lab, context);
    // It may have become ready, and a job's, since the look.
    if (!isTaken && (!isFree || (!lab.isReady && (await pool.entryOf(lab, context))?.isReady))) continue;
    await runTask(context, { phase: "destroy", title: `Remove ${lab.name}` }, async (context) => {
      if (!lab.isReady && lab.state !== "abandoned") await awaitBuilder(pool, lab, context);
      const quiet: Context = { ...context, emit: (event) => event.type === "warning" && context.emit(event) };
      await removeByLabels(pool.pattern.plan.target, newLabels(lab.name, lab.labId), quiet);
      forgetCopy(lab.name);
      await pool.forget(lab, context);
    });
    removed.push(lab.name);
  }
  return removed;
}

/** What killed commands have left on the target, and what this home still has of labs that others have used up. */
export async function tidy(pool: Pool, context: Context): Promise<void> {
  const built = [];
  for (const name of existsSync(home.copies()) ? readdirSync(home.copies()) : []) {
    const isOfPool = existsSync(home.pooled(name)) && readFileSync(home.pooled(name), "utf8") === pool.key;
    if (isOfPool && (await holderOf(home.poolTurn(name))) === undefined) built.push(name);
  }
  const notes = await pool.inventory.notes.list(context);
  const listed = entriesIn(notes, pool.key).map((entry) => pool.nameOf(entry));
  for (const name of built.filter((one) => !listed.includes(one))) {
    forgetCopy(name);
    rmSync(home.project(name), WHOLE_TREE);
  }
  for (const text of looseIn(notes)) await pool.inventory.notes.remove(text, context);
}

/** A builder that finds its lab taken removes it. */
async function awaitBuilder(pool: Pool, lab: PooledLab, context: Context): Promise<void> {
  const until = performance.now() + BUILDER_SECONDS * 1000;
  while (performance.now() < until && (await pool.entryOf(lab, context)))
    await sleep(1000, undefined, { signal: context.signal });
}
