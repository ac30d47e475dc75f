import { withTarget } from "../../engine/catalogue.js";
import type { Seat } from "../../engine/class/record.js";
import type { Context } from "../../engine/contracts/events.js";
import { expiryOf, secondsAfter } from "../../engine/contracts/inventory.js";
import { formatTime } from "../../engine/report/text.js";
import type { Confirm } from "../confirm.js";
import { expiryAfter, surveyLabs } from "../inventory.js";
import { stampCacheExpiry } from "./cache.js";
import { changeRecord, describeSeats, labelOf, type Classroom } from "./classroom.js";
import { eachSeat, type SeatResult } from "./each-seat.js";
import { classStatus, type SeatStatus } from "./status.js";

/** A colleague may have extended a seat, which only its marks then show. */
export async function withLatestExpiry(room: Classroom, context: Context): Promise<Classroom> {
  return { ...room, seats: latestOf(room.seats, await classStatus(room, context)) };
}

/** `listed` is the status of those seats. */
export function latestOf(seats: Seat[], listed: SeatStatus[]): Seat[] {
  return seats.map((seat, index) => {
    const marked = listed[index]?.expires;
    return marked && marked > (seat.expires ?? "") ? { ...seat, expires: marked } : seat;
  });
}

/** A sentence, unless none of the seats would expire sooner than it does now. */
export function describeShortening(room: Classroom, expires: string): string[] {
  const seats = room.seats.filter((seat) => !seat.expires || seat.expires > expires);
  if (seats.length === 0) return [];
  const latest = expiryOf(seats.map((seat) => seat.expires));
  const today = latest ? `They have until ${formatTime(latest)} now` : "Not all of them have an expiry now";
  return [
    `This lets ${describeSeats({ ...room, seats })} expire at ${formatTime(expires)}, after which \`labwright reap\` destroys them. ${today}.`,
  ];
}

/** A seat that has expired gets the time from now. One that has no expiry gets one only with `fromNow`. */
export async function extendSeats(
  recorded: Classroom,
  { seconds, fromNow }: { seconds: number; fromNow?: boolean },
  confirm: Confirm,
  context: Context,
): Promise<SeatResult<void>[]> {
  const [room, now] = await Promise.all([
    withLatestExpiry(recorded, context),
    expiryAfter(recorded.pattern.plan, 0, context),
  ]);
  const after = (time: string): string => secondsAfter(new Date(time), seconds);
  for (const sentence of fromNow ? describeShortening(room, after(now)) : []) await confirm(sentence);
  const extended = (seat: Seat): Seat => {
    if (fromNow) return { ...seat, expires: after(now) };
    return seat.expires ? { ...seat, expires: after(seat.expires > now ? seat.expires : now) } : seat;
  };
  const seats = room.seats.map(extended);
  const withNewExpiry = (seat: Seat): Seat => ({
    ...seat,
    expires: (seats.find(({ number }) => number === seat.number) ?? seat).expires,
  });
  await changeRecord(
    room.pattern,
    context,
    (record) => record && { ...record, seats: record.seats.map(withNewExpiry) },
  );
  await stampCacheExpiry(room.pattern, context);
  return stampExpiry({ ...room, seats }, context);
}

/** Writes each seat's expiry into its marks. That needs no state. */
export async function stampExpiry(room: Classroom, context: Context): Promise<SeatResult<void>[]> {
  const { plan } = room.pattern;
  const labs = await surveyLabs(plan, context);
  return eachSeat(room, "Set the expiry of", context, async (_file, context, seat) => {
    const found = labs.find(({ mark }) => mark.class === room.id && mark.lab === labelOf(room, seat).lab);
    const { expires } = seat;
    if (found && expires) await withTarget(plan.target, found.mark, (target) => target.setExpiry?.(expires, context));
  });
}
