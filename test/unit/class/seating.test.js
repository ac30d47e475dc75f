import fc from "fast-check";
import { expect, test } from "vitest";
import { chooseSeats } from "../../../engine/class/choice.js";
import { dealAddresses, dealSeats } from "../../../engine/class/seating.js";
import { toRange } from "../../../engine/spec/ipv4.js";

const POOL = { subnet: toRange("192.0.2.0/24"), reserved: ["192.0.2.1", "192.0.2.13"] };
const rosterOf = (...names) => names.map((name) => ({ name }));
const owners = (seats) => Object.fromEntries(seats.map(({ number, owner }) => [number, owner?.name ?? "spare"]));

test("whoever stays keeps seat and addresses, and nobody gets those of a seat that is still there", () => {
  const step = fc.record({
    names: fc.shuffledSubarray([..."abcdefgh"], { minLength: 1 }),
    spares: fc.nat(3),
    size: fc.integer({ min: 1, max: 4 }),
  });
  const property = fc.property(fc.array(step, { maxLength: 6 }), (steps) => {
    let old = [];
    for (const { names, spares, size } of steps) {
      const dealt = dealSeats(old, { roster: rosterOf(...names), count: names.length + spares });
      const leaving = old.filter(({ number }) => !dealt.some((seat) => seat.number === number));
      const seats = dealAddresses(dealt, ["1", "2", "3", "4"].slice(0, size), POOL, leaving);
      expect(Object.values(owners(seats)).sort()).toEqual([...names, ...Array(spares).fill("spare")].sort());
      for (const before of old.filter(({ owner }) => owner)) {
        const now = seats.find(({ number }) => number === before.number);
        if (names.includes(before.owner.name)) expect(now).toMatchObject(before);
        else expect(now).toBeUndefined();
      }
      const addresses = [...POOL.reserved, ...[...seats, ...leaving].flatMap((seat) => Object.values(seat.addresses))];
      expect(new Set(addresses).size).toBe(addresses.length);
      old = seats;
    }
  });
  fc.assert(property, { seed: 9, numRuns: 100 });
});

test("a latecomer gets a spare, and a seat column moves someone to one", () => {
  const first = dealSeats([], { roster: rosterOf("Ana", "Bo"), count: 4 });
  const second = dealSeats(first, { roster: rosterOf("Cy", "Bo", "Ana") });
  expect(owners(second)).toEqual({ 1: "Ana", 2: "Bo", 3: "Cy", 4: "spare" });
  expect(owners(dealSeats(second, { roster: [{ name: "Ana", seat: 4 }, ...rosterOf("Bo", "Cy")] }))).toEqual({
    2: "Bo",
    3: "Cy",
    4: "Ana",
  });
});

test("a corrected name keeps its seat by its address, and of two namesakes only one inherits", () => {
  const old = dealSeats([], { roster: [{ name: "Anna", email: "a@example.test" }, { name: "Bo" }] });
  const roster = [
    { name: "Bo", email: "1@example.test" },
    { name: "Bo", email: "2@example.test" },
    { name: "Ana", email: "A@example.test" },
  ];
  expect(dealSeats(old, { roster }).map(({ owner }) => owner)).toEqual([roster[2], roster[0], roster[1]]);
});

test("a lower count takes spares away, and never a student's seat", () => {
  const old = dealSeats([], { roster: [{ name: "Ana", seat: 3 }], count: 3 });
  expect(owners(dealSeats(old, { count: 2 }))).toEqual({ 1: "spare", 3: "Ana" });
  expect(() => dealSeats(old, { roster: rosterOf("Ana", "Bo"), count: 1 })).toThrow("2 people do not fit on 1 seats");
  expect(() => dealSeats([], { count: 501 })).toThrow("at most 500");
});

test("seats are chosen by number, range, name or address", () => {
  const seats = dealSeats([], { roster: [{ name: "Ng, Wei" }, { name: "Zoë", email: "z@example.test" }], count: 6 });
  const chosen = (choice) => chooseSeats(seats, choice).map(({ number }) => number);
  expect([chosen("5-9, 1,01"), chosen("ng, wei"), chosen("Z@example.test,3"), chosen("zoe\u0308")]).toEqual([
    [1, 5, 6],
    [1],
    [2, 3],
    [2],
  ]);
  for (const choice of ["7", "", "1,", "Zo"]) expect(() => chosen(choice)).toThrow("has no seat");
});
