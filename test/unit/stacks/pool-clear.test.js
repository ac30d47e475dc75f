import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { readDeployment } from "../../../components/state/deployment.js";
import { outage } from "../../../engine/contracts/error.js";
import { home } from "../../../engine/lab/home.js";
import { tidy } from "../../../stacks/pool/clear.js";
import { testContext } from "../../support/context.js";
import { scratchFolder } from "../spec/labs.js";

vi.mock("../../../components/state/deployment.js");

test("a refill passes over a leftover stack that another is removing, and takes the next", async () => {
  vi.stubEnv("LABWRIGHT_HOME", scratchFolder());
  mkdirSync(home.pooled(), { recursive: true });
  for (const id of ["a1", "b2"]) writeFileSync(home.pooled(`job-${id}`), `c0 ${id}`);
  readDeployment.mockRejectedValueOnce(outage("lab.busy", "Busy.", "Wait."));
  const pool = { key: "c0", nameOf: ({ labId }) => `job-${labId}`, inventory: { notes: { list: async () => [] } } };
  await tidy(pool, testContext());
  expect(["job-a1", "job-b2"].map((lab) => existsSync(home.pooled(lab)))).toEqual([true, false]);
});
