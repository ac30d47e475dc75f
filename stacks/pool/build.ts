// Adds one lab to a pool.
import { setTimeout as sleep } from "node:timers/promises";
import { random } from "es-toolkit";
import { runTask, type Context } from "../../engine/contracts/events.js";
import { home, homeFolder } from "../../engine/lab/home.js";
import { newId } from "../../engine/lab/new-labels.js";
import { forgetCopy } from "../../engine/lab/plan-file.js";
import { withLock } from "../../engine/workstation/lock.js";
import { makePrivateFolder, writePrivate } from "../../engine/workstation/private-file.js";
import { TemporaryLab } from "../ci/temporary-lab.js";
import { asOneLine } from "../class/each-seat.js";
import { digestOf } from "./digests.js";
import { note, type Member, type Terms } from "./ledger.js";
import type { Look, Pool } from "./pool.js";

const BUILD_SECONDS = 2 * 3600;
const LOOK_MS = 5000;

/** How many the pool lacks, or less than zero. */
export function lackOf({ terms, labs }: Look): number {
  return (terms?.size ?? 0) - labs.filter(({ state }) => state === "waiting" || state === "building").length;
}

/** Does nothing if the pool is full. */
export async function addLab(pool: Pool, context: Context): Promise<void> {
  const labId = newId();
  const name = pool.nameOf({ labId });
  const builtBy = Math.ceil((await pool.inventory.now(context)).getTime() / 1000) + BUILD_SECONDS;
  const member = { labId, builtBy, digest: await digestOf(pool.pattern, context) };
  makePrivateFolder(homeFolder());
  await withLock(home.poolTurn(name), context, async () => {
    writePrivate(home.pooled(name), `${pool.key} ${labId}`);
    const terms = await enlist(pool, member, context);
    if (!terms) return forgetCopy(name);
    await runTask(context, { phase: "machines", title: `Bring up ${name}` }, (context) =>
      build(pool, member, terms, asOneLine(context)),
    );
  });
}

/** Of two that ask for the last place at once, both may step back, and never do both stay. */
async function enlist(pool: Pool, member: Member, context: Context): Promise<Terms | undefined> {
  const text = note.member(pool.key, member);
  while (lackOf(await pool.look(context)) > 0) {
    await pool.inventory.notes.add(text, context);
    const look = await pool.look(context);
    if (lackOf(look) >= 0) return look.terms;
    await pool.inventory.notes.remove(text, context);
    await sleep(random(2000), undefined, { signal: context.signal });
  }
  return undefined;
}

async function build(pool: Pool, member: Member, terms: Terms, context: Context): Promise<void> {
  const lab = new TemporaryLab(pool.pattern, terms.slots, member.labId);
  const [unwanted, ended] = [new AbortController(), new AbortController()];
  const watching = watch(pool, member, { ...context, signal: ended.signal }).then(
    () => unwanted.abort(),
    () => {},
  );
  try {
    await lab.up(BUILD_SECONDS, { ...context, signal: AbortSignal.any([context.signal, unwanted.signal]) });
    await lab.keep(terms.seconds, context);
    if (await isWanted(pool, member, context))
      return void (await pool.inventory.notes.add(note.ready(member.labId), context));
    await giveUp();
  } catch (error) {
    const wasCalledOff = unwanted.signal.aborted;
    await giveUp();
    if (!wasCalledOff) throw error;
  } finally {
    ended.abort();
    await watching;
  }

  async function giveUp(): Promise<void> {
    const steady = { ...context, signal: new AbortController().signal };
    await lab.remove(steady);
    forgetCopy(lab.name);
    await pool.forget(member, steady);
  }
}

/** Ends when the lab is no longer wanted. */
async function watch(pool: Pool, member: Member, context: Context): Promise<void> {
  do await sleep(LOOK_MS, undefined, { signal: context.signal });
  while (await isWanted(pool, member, context).catch(() => true));
}

async function isWanted(pool: Pool, member: Member, context: Context): Promise<boolean> {
  return (await pool.entryOf(member, context))?.isTaken === false;
}
