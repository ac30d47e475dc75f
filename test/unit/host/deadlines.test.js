import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { attempt, attemptServer } from "../../../engine/kubernetes/observation.js";
import { inTime } from "../../../engine/kubernetes/deadline.js";
import { describeDownload, parseDownload } from "../../../engine/host/downloads.js";
import { Pace } from "../../../engine/host/pace.js";
import { ProgressClock } from "../../../engine/host/progress-clock.js";
import { patience } from "../../../engine/workstation/patience.js";

const workstation = vi.hoisted(() => ({ cpus: 2, slowdown: 1 }));
vi.mock("../../../engine/workstation/load.js", () => ({ workstationLoad: () => workstation }));

beforeEach(() => {
  vi.useFakeTimers();
  vi.stubEnv("LABWRIGHT_PATIENCE", "");
  workstation.slowdown = 1;
});
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

async function unanswered(peer, how = attempt) {
  const outcome = how(inTime({ seconds: 8, peer, overrun: "no reply" }, () => new Promise(() => {})));
  await vi.runAllTimersAsync();
  return outcome;
}

describe("a deadline", () => {
  test.for([
    ["holds for a quick node", { answerSeconds: 0.05 }, 1, "", 8],
    ["follows a slow node", { answerSeconds: 2 }, 1, "", 32],
    ["follows a busy workstation", undefined, 20, "", 40],
    ["grows tenfold at most", { answerSeconds: 60 }, 50, "", 80],
    ["takes the user's factor on top", { answerSeconds: 1 }, 1, "3", 48],
  ])("%s", async ([, peer, slowdown, factor, seconds]) => {
    workstation.slowdown = slowdown;
    vi.stubEnv("LABWRIGHT_PATIENCE", factor);
    expect(await unanswered(peer)).toEqual({ error: `no reply in ${seconds} s`, unseen: true });
    expect(performance.now()).toBe(seconds * 1000);
  });

  test("learns from a slow answer that comes while it runs", async () => {
    const pace = new Pace();
    setTimeout(pace.asking(), 2000);
    expect((await unanswered(pace)).error).toBe("no reply in 32 s");
  });

  test("makes a server's silence something seen only on a node that is quick", async () => {
    expect(await unanswered({ answerSeconds: 0.05 }, attemptServer)).toEqual({ error: "no reply in 8 s" });
    expect(await unanswered({ answerSeconds: 3 }, attemptServer)).toMatchObject({ unseen: true });
  });
});

test.for(["fast", "0", "-1", "0.5", "101", "3x"])("LABWRIGHT_PATIENCE=%s is refused", (text) => {
  vi.stubEnv("LABWRIGHT_PATIENCE", text);
  expect(patience).toThrow(expect.objectContaining({ exitCode: 2, message: expect.stringContaining(text) }));
});

describe("a wait", () => {
  const after = (seconds) => vi.advanceTimersByTime(seconds * 1000);

  test("runs from the last progress, and a step counts once", () => {
    const clock = new ProgressClock({ seconds: 300 });
    for (const step of ["a", "b", "a"]) {
      after(200);
      clock.advance(step);
    }
    expect(clock.leftSeconds).toBe(100);
    after(100);
    expect(clock.overrun).toBe("made no progress for 5 minutes");
  });

  test("ends after four hours, whatever advances", () => {
    const clock = new ProgressClock({ seconds: 300 });
    after(4 * 3600);
    clock.advance();
    expect([clock.leftSeconds, clock.overrun]).toEqual([0, "did not finish in 240 minutes"]);
  });

  test("that the user has set is neither renewed nor stretched", () => {
    vi.stubEnv("LABWRIGHT_PATIENCE", "5");
    const clock = new ProgressClock({ seconds: 60, hard: true });
    after(60);
    clock.advance();
    expect(clock.leftSeconds).toBe(0);
  });
});

test.for([
  ["1048576 4194304\n2097152 6291456\n", "3.0 of 10.0 MiB"],
  ["1048576 \n524288 \n", "1.5 MiB so far"],
])("the layers %j are %s", ([listing, words]) => {
  expect(describeDownload(parseDownload(listing))).toBe(words);
});
