import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { runChecks } from "../../../engine/gates/runner.js";
import { LabError } from "../../../engine/contracts/error.js";
import { reveal } from "../../../engine/workstation/secrets.js";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const PASS = { status: "pass", nodes: [], summary: "fine" };
const FAIL = { status: "fail", nodes: ["a"], summary: "broken", fix: "Repair it." };
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** `verdictAt` is given the fake seconds since the test began. `tries` records them. */
function check(id, verdictAt, extra = {}) {
  const tries = [];
  const observe = async () => {
    tries.push(performance.now() / 1000);
    return verdictAt(tries.at(-1));
  };
  return { id, needs: [], observe, judge: (verdict) => verdict, tries, ...extra };
}

async function run(
  checks,
  { timeoutSeconds = 0, hard = true, watcher, skip = [], signal = new AbortController().signal } = {},
) {
  const events = [];
  const context = { signal, emit: (event) => events.push(event) };
  const [results] = await Promise.all([
    runChecks({ checks, world: {}, wait: { seconds: timeoutSeconds, hard }, watcher, skip }, context),
    vi.runAllTimersAsync(),
  ]);
  return { results, events, statuses: results.map(({ status }) => status) };
}

test("starts each check when its own prerequisites have passed, and keeps their order", async () => {
  const slow = check("slow", () => sleep(5000).then(() => PASS));
  const quick = check("quick", () => sleep(1000).then(() => ({ ...PASS, status: "warn" })));
  const next = check("next", () => PASS, { needs: ["quick"] });
  const { results } = await run([slow, quick, next]);
  expect([slow.tries, quick.tries, next.tries]).toEqual([[0], [0], [1]]);
  expect(results.map(({ id }) => id)).toEqual(["slow", "quick", "next"]);
});

test("blocks dependants by the check that failed, however far back", async () => {
  const last = check("c", () => PASS, { needs: ["b"] });
  const { results } = await run([check("a", () => FAIL), check("b", () => PASS, { needs: ["a"] }), last]);
  expect(results[0]).toEqual({ id: "a", ...FAIL });
  expect(results[2]).toEqual({ id: "c", status: "blocked", nodes: [], summary: "Blocked by a" });
  expect(last.tries).toEqual([]);
});

test("tries once without a timeout", async () => {
  const failing = check("a", () => FAIL);
  await run([failing]);
  expect(failing.tries).toEqual([0]);
});

test("retries with growing pauses until the deadline, and shows the last observation", async () => {
  const failing = check("a", (now) => ({ ...FAIL, summary: `seen at ${now}` }));
  const { results, events } = await run([failing], { timeoutSeconds: 20 });
  const pauses = failing.tries.slice(1).map((at, index) => at - failing.tries[index]);
  expect(pauses[0]).toBe(0.25);
  expect(Math.max(...pauses)).toBeCloseTo(1);
  expect(results[0].summary).toBe("seen at 20");
  expect(events).toContainEqual({ type: "progress", text: "waiting for a (seen at 0.25)" });
});

test("by default waits from the last progress, and shows what is under way", async () => {
  const failing = check("a", () => FAIL);
  const watcher = async ({ clock, show }) => {
    await sleep(3000);
    const mebibytes = Math.min(performance.now() / 1000, 900);
    clock.advance(`${mebibytes} MiB`);
    show([`a-1 pulls ${mebibytes} MiB`]);
  };
  const { events } = await run([failing], { timeoutSeconds: 300, hard: false, watcher });
  expect(failing.tries.at(-1)).toBeCloseTo(1200);
  expect(events).toContainEqual({ type: "progress", text: "waiting for a: a-1 pulls 30 MiB" });
});

test("ends the wait of a check that the watcher gives up, and of no other", async () => {
  const [lost, late] = [check("a", () => FAIL), check("b", (now) => (now < 20 ? FAIL : PASS))];
  const watcher = ({ giveUp }) => sleep(3000).then(() => giveUp(["a"], "No such image"));
  const { results } = await run([lost, late], { timeoutSeconds: 300, watcher });
  expect(results).toMatchObject([{ status: "fail", summary: "No such image. broken" }, { status: "pass" }]);
  expect(lost.tries.at(-1)).toBeLessThan(5);
});

test("counts settling time from the check's own start", async () => {
  const late = check("b", () => FAIL, { needs: ["a"], settleSeconds: 4 });
  await run([check("a", () => sleep(3000).then(() => PASS)), late], { timeoutSeconds: 2 });
  expect([late.tries[0], late.tries.at(-1)]).toEqual([3, 7]);
});

test("ends the wait on a final verdict", async () => {
  const hopeless = check("a", () => ({ ...FAIL, final: true }));
  const { results } = await run([hopeless], { timeoutSeconds: 60 });
  expect(hopeless.tries).toEqual([0]);
  expect(results).toEqual([{ id: "a", ...FAIL }]);
});

test("fails a check that throws or hangs, with that cause and no secret", async () => {
  const secret = reveal({ value: "hunter2-runner" });
  const error = new LabError({ category: "infrastructure", code: "x", message: `bad ${secret}`, fix: "Log in." });
  const { results } = await run([check("a", () => Promise.reject(error)), check("b", () => new Promise(() => {}))]);
  expect(results[0]).toMatchObject({ status: "fail", summary: "bad [secret]", fix: "Log in." });
  expect(results[1]).toMatchObject({ status: "fail", summary: "The check did not finish in 60 s", unseen: true });
});

test("skips by ID or first part without blocking, and warns of an entry that matches nothing", async () => {
  const checks = [check("net.a", () => FAIL), check("network.b", () => PASS, { needs: ["net.a"] })];
  const { statuses, events } = await run(checks, { skip: ["net", "nte"] });
  expect(statuses).toEqual(["skipped", "pass"]);
  const warnings = events.filter(({ type }) => type === "warning");
  expect(warnings).toEqual([{ type: "warning", text: expect.stringContaining('"nte"') }]);
});

test("a check that does not apply blocks nothing, but a failure behind a skipped one does", async () => {
  const checks = [
    check("a", () => FAIL),
    check("b", () => PASS, { needs: ["a"] }),
    check("c", () => PASS, { needs: ["b"] }),
    check("d", () => ({ ...PASS, status: "skipped" })),
    check("e", () => PASS, { needs: ["d"] }),
  ];
  expect((await run(checks, { skip: ["b"] })).statuses).toEqual(["fail", "skipped", "blocked", "skipped", "pass"]);
});

test.each([
  [15, ["fail", "pass", "pass"]],
  [2, ["pass", "pass", "pass"]],
])("after a wait of %i s, cheap checks that broke meanwhile give %j", async (wait, expected) => {
  const breaks = (now) => (now < 1 ? PASS : FAIL);
  const slow = check("slow", (now) => (now < wait ? FAIL : PASS));
  const checks = [check("cheap", breaks, { cheap: true }), check("costly", breaks), slow];
  expect((await run(checks, { timeoutSeconds: 30 })).statuses).toEqual(expected);
});

test("an interruption ends the run as an error, not as a verdict", async () => {
  const stop = new AbortController();
  setTimeout(() => stop.abort(), 2000);
  const checks = [check("a", () => FAIL), check("b", () => new Promise(() => {}))];
  await expect(run(checks, { timeoutSeconds: 60, signal: stop.signal })).rejects.toMatchObject({ name: "AbortError" });
});

test("refuses a prerequisite that is not listed first", async () => {
  await expect(run([check("a", () => PASS, { needs: ["b"] })])).rejects.toThrow("a needs b");
});
