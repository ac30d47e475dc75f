import fc from "fast-check";
import { expect, test } from "vitest";
import { blamePairs, prevailing } from "../../../engine/gates/blame.js";
import { pairsOf } from "../../../engine/gates/cluster/network-pods.js";

const names = (count) => Array.from({ length: count }, (_, index) => `n${index}`);

test.each([
  ["nothing", [], []],
  ["a node that is cut off", ["ab", "ba", "bc", "cb"], ["b"]],
  ["a node that cannot send", ["ba", "bc"], ["b"]],
  ["both ends of one bad link", ["ab", "ba"], ["a", "b"]],
  ["everyone when nothing works", ["ab", "bc", "ca"], ["a", "b", "c"]],
])("blames %s", (_case, pairs, expected) => {
  expect(blamePairs(pairs.map((pair) => [...pair]))).toEqual(expected);
});

test("finds exactly the broken nodes, in small and large clusters", () => {
  const clusters = fc.integer({ min: 5, max: 40 }).map(names);
  const cases = clusters.chain((all) => fc.tuple(fc.constant(all), fc.subarray(all, { minLength: 1, maxLength: 2 })));
  const property = fc.property(cases, ([all, broken]) => {
    const failing = pairsOf(all).filter((pair) => pair.some((node) => broken.includes(node)));
    expect(blamePairs(failing)).toEqual(broken.toSorted());
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("blames everyone when a large cluster has no overlay at all", () => {
  expect(blamePairs(pairsOf(names(40)))).toHaveLength(40);
});

test.each([
  [1, 0],
  [3, 6],
  [8, 56],
  [30, 90],
])("%i nodes make %i distinct pairs", (count, expected) => {
  const pairs = pairsOf(names(count));
  expect(new Set(pairs.map(String)).size).toBe(expected);
  expect(pairs.filter(([from, to]) => from === to)).toEqual([]);
});

test("a value prevails only without a tie", () => {
  expect([["b", "a", "a"], ["a"], ["a", "b"], []].map(prevailing)).toEqual(["a", "a", undefined, undefined]);
});
