import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { debian13 } from "../../../engine/baseline/os/debian-13.js";
import { stepsFor } from "../../../engine/baseline/steps/index.js";
import { planFromArgs } from "../../../engine/lab/load.js";
import { testContext } from "../../support/context.js";

const YEAR = 365 * 86_400;
const plan = planFromArgs({ name: "lab", nodes: 1, cluster: "none" }, process.cwd());
const steps = (facts) =>
  stepsFor({ plan, node: plan.nodes[0], system: debian13, facts, sshd: { port: 22 }, publicKey: "ssh-ed25519 AAAA" });
const [updates, clock] = steps({ container: false });

beforeEach(() => void vi.useFakeTimers({ toFake: ["Date"] }));
afterEach(() => void vi.useRealTimers());

/** Each command takes `before` seconds to start, and each answer the next of `after` to arrive. */
function node({ ahead, synchronized = "no", before = 0, after = [], hardware = "" }) {
  const booted = Date.now() / 1000 - 100;
  const pass = (seconds = 0) => vi.setSystemTime(Date.now() + seconds * 1000);
  function answer(script) {
    const now = Date.now() / 1000;
    if (script.includes("timedatectl status")) return `System clock synchronized: ${synchronized}\n`;
    if (!script.includes("date -s")) return `${now - booted} ${now + ahead}\n`;
    host.ahead = Number(/([\d.]+) \+ \$1/.exec(script)[1]) - booted;
    return hardware;
  }
  const host = {
    name: "vm",
    ahead,
    async run(_command, { input }) {
      pass(before);
      const stdout = answer(input);
      pass(after.shift());
      return { exitCode: 0, stdout, stderr: "" };
    },
  };
  return host;
}

test("the clock comes before all that touches packages, and a container's is never touched", () => {
  expect([updates.id, clock.id]).toEqual(["updates", "clock"]);
  expect(steps({ container: true }).map(({ id }) => id)).not.toContain("clock");
});

test.each([
  [{ ahead: YEAR }, ["the clock is 365 days ahead"]],
  [{ ahead: -3 * 3600 }, ["the clock is 3 hours behind"]],
  [{ ahead: 5 }, ["the clock is 5 s ahead"]],
  [{ ahead: -1.5 }, []],
  [{ ahead: 0, before: 30 }, []],
  [{ ahead: 0, after: [30] }, []],
  [{ ahead: YEAR, synchronized: "yes" }, []],
])("%j has the drift %j", async (state, drift) => {
  expect(await clock.inspect(node(state), testContext())).toEqual(drift);
});

test("slow commands and late answers do not end up in the clock", async () => {
  const host = node({ ahead: -YEAR, before: 20, after: [9, 9, 9, 0.1, 9, 9] });
  await clock.apply(host, testContext());
  expect(host.ahead).toBeCloseTo(0.1, 1);
});

test("a hardware clock that cannot be set is a warning", async () => {
  const context = testContext();
  await clock.apply(node({ ahead: YEAR, hardware: "hwclock: ioctl(RTC_SET_TIME) failed\n" }), context);
  expect(context.events.at(-1).text).toMatch(/may lose the time at a reboot.*RTC_SET_TIME/);
});
