import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { home } from "../../../engine/lab/home.js";
import { writePlanFile } from "../../../engine/lab/plan-file.js";
import { endedRuns } from "../../../stacks/ci/ended-runs.js";
import { testContext } from "../../support/context.js";
import { scratchFolder } from "../spec/labs.js";

const [PAST, NOW, FUTURE] = ["09", "10", "11"].map((hour) => `2030-01-01T${hour}:00:00.000Z`);
const TARGET = { kind: "vsphere", server: "a.test", folder: undefined };

test("only an expired run of this lab file, of which its target has nothing, has ended", async () => {
  vi.stubEnv("LABWRIGHT_HOME", scratchFolder());
  const copy = (name, terms, target = TARGET) => writePlanFile({ name, nodes: [], target, terms });
  copy("job-aaaaaa", { labId: "aaaaaa00", expires: PAST });
  copy("job-bbbbbb", { labId: "bbbbbb00", expires: FUTURE });
  copy("job-cccccc", { labId: "cccccc00", expires: PAST }, { ...TARGET, server: "b.test" });
  copy("other-dddddd", { labId: "dddddd00", expires: PAST });
  copy("job-01", { class: "c1", expires: PAST });
  // Another machine has claimed this one, and extended it.
  copy("job-eeeeee", { labId: "eeeeee00", expires: PAST });
  mkdirSync(join(home.copies(), "job-ffffff"));
  const inventory = {
    now: async () => new Date(NOW),
    survey: async () => [{ mark: { labId: "eeeeee00", expires: FUTURE } }],
  };
  expect(await endedRuns({ name: "job", target: TARGET }, inventory, testContext())).toMatchObject([
    { lab: "job-aaaaaa", labId: "aaaaaa00" },
  ]);
});
