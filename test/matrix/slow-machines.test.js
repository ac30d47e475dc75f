// `up` on a workstation that is overloaded.
import { availableParallelism } from "node:os";
import { afterAll, beforeAll, expect, test } from "vitest";
import { besideBusyLoops } from "../support/busy-loops.js";
import { makeLab } from "../support/lab.js";
import { expectExit } from "../support/local-lab.js";

const LONG = 40 * 60_000;

let lab;

beforeAll(async () => {
  lab = await makeLab({ name: "slow" });
});

afterAll(async () => {
  await lab.labwright(["destroy", "--yes"]);
  lab.remove();
});

test("`up` succeeds beside 50 busy loops for each CPU", { timeout: LONG }, async () => {
  const { json } = expectExit(
    await besideBusyLoops(50 * availableParallelism(), () => lab.labwright(["up", "--json"])),
  );
  expect(json.checks.filter(({ status }) => status !== "pass")).toEqual([]);
});
