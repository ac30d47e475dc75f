// One healthy lab, on a workstation that is overloaded.
import { availableParallelism } from "node:os";
import { afterAll, beforeAll, expect, test } from "vitest";
import { besideBusyLoops } from "../support/busy-loops.js";
import { makeLab } from "../support/lab.js";
import { expectExit } from "../support/local-lab.js";

const LONG = 40 * 60_000;

let lab;
const causesNow = async () => (await lab.labwright(["doctor", "--json"])).json.causes;

afterAll(async () => {
  await lab.labwright(["destroy", "--yes"]);
  lab.remove();
});

test("`up` succeeds beside 20 busy loops for each CPU", { timeout: LONG }, async () => {
  const { json } = expectExit(
    await besideBusyLoops(20 * availableParallelism(), () => lab.labwright(["up", "--json"])),
  );
  expect(json.checks.filter(({ status }) => status !== "pass")).toEqual([]);
});

test("beside 50 busy loops for each CPU, the doctor names only the load, five times", { timeout: LONG }, async () => {
  await besideBusyLoops(50 * availableParallelism(), async () => {
    for (let run = 0; run < 5; run++) {
      const causes = await causesNow();
      expect(causes, JSON.stringify(causes, null, 1)).toMatchObject([
        { id: "workstation.starved", evidence: expect.arrayContaining([expect.stringMatching(/^The load is \d\d/)]) },
      ]);
    }
  });
});
