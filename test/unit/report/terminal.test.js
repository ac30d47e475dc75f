import { EventEmitter } from "node:events";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createReporter } from "../../../engine/report/terminal.js";
import { createTimings } from "../../../engine/report/timings.js";
import { reveal } from "../../../engine/workstation/secrets.js";

beforeEach(() => {
  vi.useFakeTimers();
  vi.stubEnv("TERM", "xterm").stubEnv("NO_COLOR", undefined);
});
afterEach(() => vi.useRealTimers().unstubAllEnvs());

const task = (title, state, phase = "install") => ({ type: "task", task: { phase, title }, state });
const progress = (title, text) => ({ type: "progress", task: { phase: "install", title }, text });

/** A number in the script lets that many seconds pass. */
function play(listen, script) {
  for (const step of script) {
    if (typeof step === "number") vi.advanceTimersByTime(step * 1000);
    else listen(step);
  }
}

function report(script, terminal = {}) {
  const stream = Object.assign(new EventEmitter(), terminal, { text: "", write: (text) => (stream.text += text) });
  const reporter = createReporter(stream);
  play(reporter.listen, script);
  return { stream, reporter };
}

/** What a terminal shows after this text. */
function screenOf(text) {
  const lines = [""];
  for (const [index, piece] of text.split("\x1b[").entries()) {
    const [, count, command, rest] = index ? /^\??(\d*)(\w)(.*)$/s.exec(piece) : ["", "", "", piece];
    if (command === "F") lines.splice(-1 - Number(count), Infinity, "");
    lines.push(...(lines.pop() + rest).split("\n"));
  }
  return lines.slice(0, -1);
}

test("a log has a line at each start and end, and progress only when it changed and seldom", () => {
  const script = [task("Install", "started"), progress("Install", "one"), 1, progress("Install", "two"), 20];
  const { stream } = report([
    ...script,
    task("Check", "started"),
    61,
    task("Install", "done"),
    task("Check", "failed"),
  ]);
  expect(stream.text.split("\n")).toEqual([
    "> Install",
    "  Install (5.0s): two",
    "> Check",
    "✓ Install (1m22s)",
    "✗ Check failed (1m01s)",
    "",
  ]);
});

test("prints warnings without secrets or control codes, and leaves results and errors to the verb", () => {
  const secret = reveal({ value: "hunter2-report" });
  const text = `\x1b[31m${secret}\x07\r and hunter2\x1b[0m-report\x9b`;
  const { stream } = report([
    { type: "warning", text },
    { type: "checks", results: [] },
    { type: "error", error: {} },
  ]);
  expect(stream.text).toBe("Warning: [secret] and [secret]\n");
});

test("a terminal redraws running tasks in place, within its width, and clears them on closing", () => {
  const script = [task("A", "started"), task("B", "started"), progress("B", "old"), 1, task("A", "done")];
  const { stream, reporter } = report([...script, progress("B", "new\nand far too long"), 1], {
    isTTY: true,
    columns: 24,
  });
  expect(screenOf(stream.text)).toEqual(["✓ A (1.0s)", "⠋ B (2.0s)  new and fa…"]);
  reporter.close();
  expect(screenOf(stream.text)).toEqual(["✓ A (1.0s)"]);
  expect(vi.getTimerCount()).toBe(0);
});

test("a terminal never gets more running rows than it can erase", () => {
  const { stream } = report(
    [..."ABCDEF"].map((title) => task(title, "started")),
    { isTTY: true, rows: 4 },
  );
  expect(screenOf(stream.text)).toEqual(["⠋ A (0.0s)", "⠋ B (0.0s)", "  and 4 more"]);
});

test("a closed pipe does not end the run", () => {
  expect(() => report([]).stream.emit("error", new Error("write EPIPE"))).not.toThrow();
});

test("timings count overlapping tasks once, and gaps not at all", () => {
  const timings = createTimings();
  play(timings.listen, [
    task("A", "started"),
    1,
    task("B", "started"),
    2,
    task("A", "done"),
    1.04,
    task("B", "failed"),
  ]);
  play(timings.listen, [9, task("C", "started"), task("G", "started", "gates"), 0.5, task("C", "done"), 1]);
  expect(timings.seconds()).toEqual({ install: 4.5, gates: 1.5 });
});
