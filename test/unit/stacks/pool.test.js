import { expect, test } from "vitest";
import { entriesIn, looseIn, notesOfLab, stateOf, termsIn } from "../../../stacks/pool/ledger.js";

const NOW = new Date(1_000_000);
const NOTES = [
  "taken a1",
  "pool c0 2 3600 0",
  "ready a1",
  "lab c0 a1 d1 2000",
  "lab ff b2 d1 1500",
  "ready b2",
  "taken e5",
];

const lab = (seconds, running = true) => ({
  mark: { expires: new Date(NOW.getTime() + seconds * 1000).toISOString() },
  machines: [{ running }],
});

test("the notes tell each pool apart, and a lab's claim is the last of them to go", () => {
  expect(termsIn(NOTES, "c0")).toEqual([{ size: 2, seconds: 3600 }]);
  expect(entriesIn(NOTES, "c0")).toEqual([{ labId: "a1", digest: "d1", builtBy: 2000, isReady: true, isTaken: true }]);
  expect(looseIn(NOTES)).toEqual(["taken e5"]);
  expect(notesOfLab(NOTES, "a1")).toEqual(["lab c0 a1 d1 2000", "ready a1", "taken a1"]);
});

test.for([
  ["waiting", {}, {}],
  ["claimed", { isTaken: true }, { digest: "d2" }],
  ["abandoned", { isTaken: true }, { lab: lab(0) }],
  ["expired", {}, { lab: lab(60) }],
  ["stale", {}, { digest: "d2" }],
  ["broken", {}, { lab: lab(600, false) }],
  ["broken", {}, { nodes: 2 }],
  ["gone", {}, { lab: undefined }],
  ["building", { isReady: false }, { lab: undefined }],
  ["abandoned", { isReady: false }, { hasLostBuilder: true }],
  ["abandoned", { isReady: false, builtBy: 999 }, {}],
])("%s (%#)", ([state, entry, sight]) => {
  const waiting = { labId: "a1", digest: "d1", builtBy: 2000, isReady: true, isTaken: false };
  expect(stateOf({ ...waiting, ...entry }, { lab: lab(600), now: NOW, digest: "d1", nodes: 1, ...sight })).toBe(state);
});
