// Deals seats to people, and addresses to seats. Nobody who stays is ever moved unasked.
import { omit, range, sortBy } from "es-toolkit";
import { refusal } from "../contracts/error.js";
import { slotsOf, type AddressPool } from "../plan/addresses.js";
import { toAddress, toNumber } from "../spec/ipv4.js";
import type { Seat } from "./record.js";
import { isSamePerson, MOST_SEATS, type Entry } from "./roster.js";

export interface Wish {
  /** With a roster, the seats beyond it are spares. */
  count?: number;
  roster?: Entry[];
}

/** Seats that are left out are to be destroyed. */
export function dealSeats(old: Seat[], { count, roster }: Wish): Seat[] {
  const seats = new Map(old.map((seat) => [seat.number, seat]));
  // The number of a seat that leaves is not used again at once, or a newcomer would get the leaver's machines.
  const unused = range(1, MOST_SEATS + old.length + 1).filter(
    (number) => !seats.has(number) && !roster?.some(({ seat }) => seat === number),
  );
  const add = (number = unused.shift() ?? 0): Seat => {
    const seat = seats.get(number) ?? { number, addresses: {} };
    seats.set(number, seat);
    return seat;
  };
  const spares = (): Seat[] =>
    sortBy(
      [...seats.values()].filter(({ owner }) => !owner),
      ["number"],
    );

  const people = roster?.length ?? old.filter(({ owner }) => owner).length;
  if (Math.max(people, count ?? 0) > MOST_SEATS)
    throw refusal("class.size", `A class has at most ${MOST_SEATS} seats.`, "Split it, with a lab file for each part.");
  if (count !== undefined && count < people)
    throw refusal(
      "class.size",
      `${people} people do not fit on ${count} seats.`,
      "Raise --seats, or take people off the roster.",
    );

  if (roster) {
    const placed = roster.map(({ seat, ...owner }) => ({ owner, number: seat ?? seatOf(old, owner, roster)?.number }));
    for (const { number, owner } of old)
      if (owner && !placed.some((one) => one.number === number)) seats.delete(number);
    for (const { number, owner } of placed) if (number !== undefined) seats.set(number, { ...add(number), owner });
    for (const { owner } of placed.filter(({ number }) => number === undefined)) {
      const seat = spares()[0] ?? add();
      seats.set(seat.number, { ...seat, owner });
    }
  }
  while (seats.size < (count ?? 0)) add();
  for (const { number } of spares().reverse()) if (seats.size > (count ?? Infinity)) seats.delete(number);
  return sortBy([...seats.values()], ["number"]);
}

/** Gives each node of each seat an address. Those of `leaving` seats are still in use. */
export function dealAddresses(seats: Seat[], nodes: string[], pool: AddressPool, leaving: Seat[] = []): Seat[] {
  const fits = (address: string): boolean =>
    pool.subnet.first < toNumber(address) && toNumber(address) < pool.subnet.last && !pool.reserved.includes(address);
  const kept = seats.map((seat) => ({
    ...seat,
    addresses: omit(
      seat.addresses,
      Object.keys(seat.addresses).filter((node) => !fits(seat.addresses[node] ?? "")),
    ),
  }));
  const taken = new Set([...kept, ...leaving].flatMap(({ addresses }) => Object.values(addresses)));
  const lacking = ({ addresses }: Seat): string[] => nodes.filter((node) => !Object.hasOwn(addresses, node));
  const needed = kept.flatMap(lacking).length;
  const free = slotsOf(pool, needed + taken.size).filter((address) => !taken.has(address));
  if (free.length < needed)
    throw refusal(
      "class.subnet-full",
      `The class needs ${needed} ${taken.size > 0 ? "more " : ""}addresses, and ${toAddress(pool.subnet.first)}/${pool.subnet.prefix} has ${free.length} left.`,
      "Use a larger network.subnet, a lower network.firstAddress, or fewer seats or nodes.",
      "network.subnet",
    );
  return kept.map((seat) => ({
    ...seat,
    addresses: { ...seat.addresses, ...Object.fromEntries(lacking(seat).map((node) => [node, free.shift() ?? ""])) },
  }));
}

/** Keeps it from being dealt. */
export function without(pool: AddressPool, address: string | undefined): AddressPool {
  return address ? { ...pool, reserved: [...pool.reserved, address] } : pool;
}

/** For what is no seat: the first that none of them has. */
export function freeAddress(seats: Seat[], pool: AddressPool): string | undefined {
  return dealAddresses([{ number: 0, addresses: {} }], ["own"], pool, seats)[0]?.addresses.own;
}

/** Unless the roster gives it to someone else. Of two namesakes, only the first keeps a seat that knows no address. */
function seatOf(old: Seat[], person: Entry, roster: Entry[]): Seat | undefined {
  return old.find(({ number, owner }) => {
    const heir = owner && roster.find((entry) => isSamePerson(entry, owner));
    return heir?.name === person.name && heir.email === person.email && !roster.some(({ seat }) => seat === number);
  });
}
