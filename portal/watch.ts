// Keeps each seat's health current, so that a page's request costs the seats nothing.
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { messageOf } from "../engine/contracts/error.js";
import type { Context } from "../engine/contracts/events.js";
import { examineSeat, IDLE, unknown } from "../stacks/class/health.js";
import { stageOf } from "../stacks/class/stage.js";
import type { Portal } from "./portal.js";
import type { Seat } from "./seat.js";

const LOOK_MS = 2000;

/** Until the portal is stopped. */
export async function watchSeats(portal: Portal, intervalSeconds: number): Promise<void> {
  const { context } = portal;
  const limit = pLimit(portal.heavy.concurrency);
  const isFree = (seat: Seat): boolean => !seat.isBusy && !stageOf(seat.label.lab);
  while (!context.signal.aborted) {
    for (const seat of portal.seats()) if (stageOf(seat.label.lab)) seat.health = undefined;
    const due = portal
      .seats()
      .filter((seat) => isFree(seat) && Date.now() - (seat.health?.at ?? 0) >= intervalSeconds * 1000);
    try {
      if (due.length > 0) await readPower(portal, context);
      portal.trouble = undefined;
    } catch (error) {
      portal.trouble = `The machines cannot be listed: ${messageOf(error)}`;
    }
    await limit.map(due, async (seat) => {
      if (!isFree(seat) || context.signal.aborted) return;
      seat.round = new AbortController();
      await examine(seat, { ...context, signal: AbortSignal.any([context.signal, seat.round.signal]) });
    });
    await sleep(LOOK_MS, undefined, { signal: context.signal }).catch(() => undefined);
  }
}

export async function readPower(portal: Portal, context: Context): Promise<void> {
  const power = await portal.site.power(context);
  for (const seat of portal.seats()) seat.power = power.get(seat.label.seat);
}

/** A round that is cut short changes nothing. */
export async function examine(seat: Seat, context: Context): Promise<void> {
  const running = seat.power && Object.values(seat.power);
  const idle: keyof typeof IDLE | false | undefined =
    running?.length === 0 ? "missing" : running?.every((isOn) => !isOn) && "stopped";
  const finding = idle
    ? { state: idle, checks: [], causes: [], error: IDLE[idle] }
    : await Promise.resolve()
        .then(() => examineSeat(seat.place.file(), { timeoutSeconds: 0 }, context))
        .catch(unknown);
  if (context.signal.aborted) return;
  seat.health = { ...finding, at: Date.now() };
  seat.forget();
}
