import { refusal } from "../contracts/error.js";
import type { Seat } from "./record.js";

/** `choice` is a list of numbers, ranges, names and email addresses, such as `1,3-5,Ana Silva`. Without it, all. */
export function chooseSeats(seats: Seat[], choice: string | undefined): Seat[] {
  if (choice === undefined) return seats;
  // A name may hold a comma.
  const whole = matching(seats, choice);
  const chosen = whole.length > 0 ? whole : choice.split(",").flatMap((part) => requireMatching(seats, part));
  return seats.filter((seat) => chosen.includes(seat));
}

function requireMatching(seats: Seat[], part: string): Seat[] {
  const found = matching(seats, part);
  if (found.length > 0) return found;
  throw refusal(
    "seat.unknown",
    `The class has no seat "${part.trim()}".`,
    "Give numbers, ranges such as 3-5, or the owners' whole names or addresses. `labwright class status` lists them.",
    part,
  );
}

function matching(seats: Seat[], text: string): Seat[] {
  const wanted = text.trim().normalize().toLowerCase();
  const [, from, to = from] = /^(\d+)(?:-(\d+))?$/.exec(wanted) ?? [];
  if (from) return seats.filter(({ number }) => Number(from) <= number && number <= Number(to));
  return seats.filter(({ owner }) => [owner?.name, owner?.email].some((known) => known?.toLowerCase() === wanted));
}
