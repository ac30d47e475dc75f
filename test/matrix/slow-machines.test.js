// `up` on a workstation that is overloaded.
import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, beforeEach, expect, test } from "vitest";
import { besideBusyLoops } from "../support/busy-loops.js";
import { makeLab } from "../support/lab.js";
import { expectExit } from "../support/local-lab.js";

const LONG = 40 * 60_000;
const LOOPS = 50 * availableParallelism();

let lab;

beforeEach(async () => {
  lab = await makeLab({ name: "slow" });
});

afterEach(async () => {
  await lab.labwright(["destroy", "--yes"]);
  lab.remove();
});

const expectProven = (result) =>
  expect(JSON.parse(expectExit(result).stdout).checks.filter(({ status }) => status !== "pass")).toEqual([]);

test("`up` succeeds while its own processes are starved throughout", { timeout: LONG }, async () => {
  expectProven(await besideBusyLoops(LOOPS, () => lab.labwright(["up", "--json"])));
});

test("`up` succeeds when the nodes are starved too, for two minutes of each stage", { timeout: LONG }, async () => {
  const up = lab.spawnLabwright(["up", "--json"]);
  const stages = ["> Run the preflight checks", "[healthcheck]", "> Run the health gates"];
  for await (const line of up.iterable({ from: "stderr" })) {
    if (!stages[0] || !line.includes(stages[0])) continue;
    stages.shift();
    await besideBusyLoops(LOOPS, () => Promise.race([up, sleep(2 * 60_000)]), { ownSessions: true });
  }
  expectProven(await up);
  expect(stages).toEqual([]);
});
