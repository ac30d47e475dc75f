import { availableParallelism } from "node:os";
import { expect, test } from "vitest";
import { besideBusyLoops } from "../support/busy-loops.js";
import { causesNow, useSharedLab } from "../support/ill-lab.js";

useSharedLab();

test(
  "beside 50 busy loops for each CPU, the doctor names only the load, five times",
  { timeout: 40 * 60_000 },
  async () => {
    await besideBusyLoops(50 * availableParallelism(), async () => {
      for (let run = 0; run < 5; run++) {
        const causes = await causesNow();
        expect(causes, JSON.stringify(causes, null, 1)).toMatchObject([
          { id: "workstation.starved", evidence: expect.arrayContaining([expect.stringMatching(/^The load is \d\d/)]) },
        ]);
      }
    });
  },
);
