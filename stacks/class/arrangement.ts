// The class as it is asked for, beside the class as it is. Nothing is changed here.
import { differenceBy } from "es-toolkit";
import { wantsCache } from "../../engine/class/cache/plan.js";
import { readClassRecord, type ClassRecord, type Seat } from "../../engine/class/record.js";
import { isSamePerson, readRoster, type RosterOptions } from "../../engine/class/roster.js";
import { dealAddresses, dealSeats, freeAddress, without } from "../../engine/class/seating.js";
import { refusal } from "../../engine/contracts/error.js";
import { warn, type Context } from "../../engine/contracts/events.js";
import { newId } from "../../engine/lab/new-labels.js";
import { readPattern } from "../../engine/lab/pattern.js";
import { noClass, nodesOf, roomOf, type Choice, type Classroom } from "./classroom.js";

export interface Request extends Choice, RosterOptions {
  seats?: number;
  roster?: string;
}

export interface Arrangement {
  room: Classroom;
  before?: ClassRecord;
  /** All that stay or come, chosen or not. */
  seats: Seat[];
  leaving: Seat[];
  /** A sentence for each seat that the roster gives to someone else, with all that is on it. */
  handovers: string[];
}

export async function arrange(request: Request, context: Context): Promise<Arrangement> {
  const { file, only, parallel, seats: count, roster } = request;
  if (roster === undefined && (request.sheet ?? request.columns)) {
    const message = "--sheet and --columns are for a roster.";
    throw refusal("usage", message, "Add --roster FILE.");
  }
  const pattern = readPattern(file);
  const before = readClassRecord(pattern);
  if (!before && count === undefined && roster === undefined) throw noClass(pattern);
  const old = before?.seats ?? [];
  const { entries, remarks = [] } = roster === undefined ? {} : await readRoster(roster, request);
  for (const remark of remarks) warn(context, remark);
  const dealt = dealSeats(old, { count, roster: entries });
  if (dealt.length > 1) pattern.refuseShared();
  const leaving = differenceBy(old, dealt, ({ number }) => number);
  const seats = dealAddresses(dealt, nodesOf(pattern), without(pattern.pool, before?.cache), leaving);
  const cache = wantsCache(pattern, before)
    ? (before?.cache ?? freeAddress([...seats, ...leaving], pattern.pool))
    : undefined;
  const handovers = old.flatMap(({ number, owner }) => {
    const heir = seats.find((seat) => seat.number === number)?.owner;
    return owner && heir && !isSamePerson(owner, heir)
      ? `Seat ${number} goes from ${owner.name} to ${heir.name}, with its keys and data.`
      : [];
  });
  const room = roomOf(pattern, { id: before?.id ?? newId(), seats, cache }, { only, parallel });
  return { room, before, seats, leaving, handovers };
}
