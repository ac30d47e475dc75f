import { setImmediate as nextTurn } from "node:timers/promises";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { debian13 } from "../../../engine/baseline/os/debian-13.js";
import { changePackages, offeredVersions } from "../../../engine/baseline/packages/operations.js";
import { LabError } from "../../../engine/contracts/error.js";
import { testContext } from "../../support/context.js";

const MINUTE = 60_000;
const SUBJECT = { system: debian13 };
const CHANGE = { install: [{ name: "docker.io" }], remove: [] };

beforeEach(() => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] }));
afterEach(() => void vi.useRealTimers());

/** A node whose package manager takes `minutes`, and says the next of `says`. `bytes()` is what it has downloaded. */
function node({ minutes, bytes = () => 0, says = [] }) {
  const work = (signal, limitSeconds) =>
    new Promise((resolve, reject) => {
      setTimeout(resolve, minutes * MINUTE, says.shift() ?? "");
      if (limitSeconds < Infinity) setTimeout(reject, limitSeconds * 1000, new Error("past the deadline"));
      signal.addEventListener("abort", () => reject(signal.reason));
    });
  return {
    name: "slow",
    async run(_command, { input, signal, timeoutSeconds }) {
      if (input.includes("apt-get")) return { exitCode: 0, stdout: await work(signal, timeoutSeconds), stderr: "" };
      return { exitCode: 0, stdout: input.includes("du -") ? `${bytes()}\ttotal\n` : "", stderr: "" };
    },
  };
}

/** Lets the time pass until `work` ends. */
async function outcomeOf(work) {
  const start = performance.now();
  let outcome;
  work.then(
    (value) => (outcome = { value }),
    (error) => (outcome = { error }),
  );
  while (!outcome) await nextTurn().then(() => vi.advanceTimersByTimeAsync(5000));
  return { ...outcome, minutes: (performance.now() - start) / MINUTE };
}

test("a download that advances is waited for, however long it takes, and shown", async () => {
  const context = testContext();
  const host = node({ minutes: 120, bytes: () => Math.round(performance.now() * 10) });
  const { error, minutes } = await outcomeOf(changePackages(host, SUBJECT, CHANGE, context));
  expect(error).toBeUndefined();
  expect(minutes).toBeGreaterThanOrEqual(120);
  expect(context.events.at(-1).text).toBe("waiting to install docker.io: 69 MiB so far");
});

test("one that stands still is given up 15 minutes after its last byte", async () => {
  const start = performance.now();
  const host = node({ minutes: 120, bytes: () => Math.min(performance.now() - start, 30 * MINUTE) });
  const { error, minutes } = await outcomeOf(changePackages(host, SUBJECT, CHANGE, testContext()));
  expect(error.fields).toMatchObject({ code: "baseline.busy", message: expect.stringContaining("for 15 minutes") });
  expect(Math.floor(minutes)).toBe(45);
});

test("a node that is too busy to say how far it is still finishes", async () => {
  function bytes() {
    throw new LabError({ category: "infrastructure", code: "ssh.timeout", message: "late", fix: "wait" });
  }
  const outcome = await outcomeOf(changePackages(node({ minutes: 10, bytes }), SUBJECT, CHANGE, testContext()));
  expect(outcome.error).toBeUndefined();
});

test("the repositories are read again if the daily update took the lock first", async () => {
  const says = ["E: Could not get lock /var/lib/apt/lists/lock. It is held by process 712 (apt-get)"];
  const { value } = await outcomeOf(offeredVersions(node({ minutes: 0, says }), SUBJECT, ["ufw"], testContext()));
  expect(value.complaints).toBe("");
});
