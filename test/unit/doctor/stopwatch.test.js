import { once } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import { Stopwatch } from "../../../engine/doctor/evidence/stopwatch.js";

const signal = new AbortController().signal;
const nineSecondsAgo = () => performance.now() - 9000;

test("what was late only among our own questions is forgotten, and what is late again stays", async () => {
  const clock = new AbortController();
  const timeout = vi.spyOn(AbortSignal, "timeout").mockReturnValue(clock.signal);
  onTestFinished(() => timeout.mockRestore());
  const stopwatch = new Stopwatch();
  stopwatch.note("quick now", 9, async () => {});
  stopwatch.note("late again", 10, (signal) => once(signal, "abort"));
  stopwatch.note("fails now", 11, () => Promise.reject(new Error("the connection broke")));
  const confirming = stopwatch.confirm(signal);
  setImmediate(() => clock.abort());
  await confirming;
  expect(stopwatch.slow).toEqual({ "late again": 10, "fails now": 11 });
  expect(timeout).toHaveBeenCalledWith(8000);
});

test("what did not finish is not tried again, since it explains what could not be seen", async () => {
  const stopwatch = new Stopwatch();
  const again = async () => {};
  await stopwatch.time("finished", Promise.resolve(), { start: nineSecondsAgo(), again });
  const hung = stopwatch.time("hung", Promise.reject(new Error("no answer")), { start: nineSecondsAgo(), again });
  await expect(hung).rejects.toThrow("no answer");
  await stopwatch.confirm(signal);
  expect(Object.keys(stopwatch.slow)).toEqual(["hung"]);
});
