import { range } from "es-toolkit";
import pLimit from "p-limit";
import { locateStack, prepareHome } from "../../components/state/location.js";
import { describeTarget } from "../../engine/catalogue.js";
import { refusal } from "../../engine/contracts/error.js";
import type { Context } from "../../engine/contracts/events.js";
import { count } from "../../engine/contracts/phrases.js";
import type { NodePlan } from "../../engine/contracts/plan.js";
import { home } from "../../engine/lab/home.js";
import { lockVersions } from "../../engine/lab/load.js";
import { readPattern } from "../../engine/lab/pattern.js";
import { slotsFor } from "../ci/slots.js";
import type { Confirm } from "../confirm.js";
import { requireRoom } from "../room.js";
import { addLab, lackOf } from "./build.js";
import { discard, tidy } from "./clear.js";
import type { Terms } from "./ledger.js";
import { withPool, type Look, type Pool } from "./pool.js";

const USUAL_SECONDS = 24 * 3600;
const AT_ONCE = { here: 1, elsewhere: 4 };
const OF_USE = ["building", "waiting", "claimed"];

export type PoolReport = Look & { name: string };

export function poolStatus(file: string, context: Context): Promise<PoolReport> {
  return withPool(readPattern(file), (pool) => reportOf(pool, context));
}

/** What `wish` leaves open stays as it is. Without any wish, it only refills a pool that is there. */
export function poolUp(file: string, wish: Partial<Terms>, context: Context): Promise<PoolReport> {
  const pattern = readPattern(file);
  pattern.refuseShared();
  // The pool's key comes from the home's passphrase.
  if (wish.size) prepareHome({ ...locateStack(pattern.plan.name), folder: home.backend() });
  return withPool(pattern, async (pool) => {
    const before = await pool.look(context);
    const size = wish.size ?? before.terms?.size;
    if (!size) throw refusal("pool.missing", `${file} has no pool.`, "Run `labwright pool up --size 2`.");
    const seconds = Math.ceil(wish.seconds ?? before.terms?.seconds ?? USUAL_SECONDS);
    const terms = { size, seconds, slots: wish.slots ?? before.terms?.slots };
    requireSlots(pool, terms);

    const lack = lackOf({ ...before, terms });
    const useless = before.labs.filter(({ state }) => !OF_USE.includes(state));
    const spare = before.labs.filter(({ state }) => state === "waiting").slice(0, Math.max(-lack, 0));
    await discard(pool, useless, context);
    await tidy(pool, context);
    const places = range(Math.max(lack, 0));
    const nodes = await nodesOf(pool, terms, places.length, context);
    await requireRoom(pattern.plan, { what: `The pool of ${pattern.plan.name}`, nodes }, context);
    // A refill must not bring back a pool that has been destroyed meanwhile.
    if (wish.size ?? wish.seconds ?? wish.slots) await pool.setTerms(terms, context);
    if (wish.size) lockVersions(pattern);
    await discard(pool, spare, context);

    const limit = pLimit(describeTarget(pattern.plan)?.isOnWorkstation ? AT_ONCE.here : AT_ONCE.elsewhere);
    const outcomes = await Promise.allSettled(places.map(() => limit(() => addLab(pool, context))));
    for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
    return reportOf(pool, context);
  });
}

/** A lab that a job has claimed goes with that job. */
export function poolDestroy(
  file: string,
  confirm: Confirm,
  context: Context,
): Promise<{ name: string; existed: boolean; removed: string[] }> {
  return withPool(readPattern(file), async (pool) => {
    const unclaimed = ({ labs }: Look): Look["labs"] => labs.filter(({ state }) => state !== "claimed");
    const [{ name }, before] = [pool.pattern.plan, await pool.look(context)];
    const existed = before.terms !== undefined || unclaimed(before).length > 0;
    if (existed) await confirm(`This destroys the pool of ${name}, with ${count(unclaimed(before).length, "lab")}.`);
    await pool.setTerms(undefined, context);
    const removed = await discard(pool, unclaimed(await pool.look(context)), context);
    await tidy(pool, context);
    return { name, existed, removed };
  });
}

async function reportOf(pool: Pool, context: Context): Promise<PoolReport> {
  const { terms, labs } = await pool.look(context);
  return { name: pool.pattern.plan.name, terms, labs: labs.filter(({ state }) => state !== "gone") };
}

/** On slots that are free now. A lab that has to wait for a slot gets the room of the one that leaves it. */
async function nodesOf(
  { pattern, inventory }: Pool,
  terms: Terms,
  labs: number,
  context: Context,
): Promise<NodePlan[]> {
  const [slots, held] = [slotsFor(pattern, terms.slots), await inventory.leases?.held(context)];
  const free = held
    ? slots.filter((slot) => !slot.some((address) => held.has(address)))
    : range(labs).map(() => slots[0]);
  return free.slice(0, labs).flatMap((slot = [], at) =>
    pattern.plan.nodes.map((node, index) => ({
      ...node,
      name: `${node.name}-${at + 1}`,
      address: String(slot[index]),
    })),
  );
}

function requireSlots({ pattern, inventory }: Pool, { size, slots }: Terms): void {
  const { length } = slotsFor(pattern, slots);
  if (!inventory.leases || size < length) return;
  const message = `A pool of ${size} would leave no slot for a job, since there are ${length}.`;
  throw refusal("pool.too-large", message, "Lower --size, or raise --slots here and for `run`.");
}
