import fc from "fast-check";
import { expect, test } from "vitest";
import { allocateAddresses } from "../../../engine/plan/addresses.js";
import { toAddress, toNumber, toRange } from "../../../engine/spec/ipv4.js";

const RUNS = { seed: 11, numRuns: 300 };

/** A small subnet, so that pinned, reserved and planned addresses often meet. */
const layouts = fc.tuple(fc.ipV4(), fc.integer({ min: 26, max: 30 })).chain(([base, prefix]) => {
  const subnet = toRange(`${base}/${prefix}`);
  const host = fc.integer({ min: subnet.first + 1, max: subnet.last - 1 }).map(toAddress);
  const given = fc.array(fc.option(host, { nil: undefined, freq: 2 }), { maxLength: 20, size: "max" });
  return fc.record({
    given: given.map((list) => list.map((address, index) => (list.indexOf(address) === index ? address : undefined))),
    pool: fc.record({ subnet: fc.constant(subnet), firstAddress: host, reserved: fc.array(host, { maxLength: 3 }) }),
  });
});

function hostsOf({ subnet, firstAddress, reserved }) {
  const first = toNumber(firstAddress);
  const all = Array.from({ length: subnet.last - first }, (_, index) => toAddress(first + index));
  return all.filter((address) => !reserved.includes(address));
}

test("pinned addresses stay, and the rest are distinct free hosts for as long as there are any", () => {
  const property = fc.property(layouts, ({ given, pool }) => {
    const addresses = allocateAddresses(given, pool);
    const free = hostsOf(pool).filter((address) => !given.includes(address));
    const gaps = addresses.filter((_, index) => !given[index]);
    const planned = gaps.filter(Boolean);
    expect(addresses.filter((_, index) => given[index])).toEqual(given.filter(Boolean));
    expect(free).toEqual(expect.arrayContaining(planned));
    expect(new Set(planned).size).toBe(planned.length);
    expect(planned.length).toBe(Math.min(gaps.length, free.length));
  });
  fc.assert(property, RUNS);
});

test("adding a node at the end moves no other", () => {
  const property = fc.property(layouts, ({ given, pool }) => {
    expect(allocateAddresses([...given, undefined], pool).slice(0, -1)).toEqual(allocateAddresses(given, pool));
  });
  fc.assert(property, RUNS);
});

test("pinning a node outside the pool moves no other", () => {
  const pool = { subnet: toRange("192.0.2.0/24"), reserved: [] };
  const addresses = allocateAddresses([undefined, "192.0.2.200", undefined], pool);
  expect(addresses).toEqual(["192.0.2.11", "192.0.2.200", "192.0.2.13"]);
});

test.each([
  ["10.0.0.0/23", "10.0.0.255", ["10.0.0.255", "10.0.1.0"]],
  ["192.0.2.128/25", undefined, ["192.0.2.139", "192.0.2.140"]],
  ["192.0.2.0/29", undefined, ["192.0.2.2", "192.0.2.3"]],
])("%s from %s gives %j", (subnet, firstAddress, expected) => {
  const pool = { subnet: toRange(subnet), firstAddress, reserved: ["192.0.2.1"] };
  expect(allocateAddresses([undefined, undefined], pool)).toEqual(expected);
});
