// The first five lessons of the Rancher course, which install, upgrade and grow a cluster.
import { onTestFinished, test } from "vitest";
import { findLessons } from "../../dist/engine/lessons/format/find.js";
import { makeLab } from "../support/lab.js";
import { expectExit } from "../support/local-lab.js";
import { expectProven } from "../support/proven-lessons.js";

test("they pass `lesson test`", { timeout: 1_200_000 }, async () => {
  const cluster = { kind: "rke", version: "1.30", byHand: true };
  const lab = await makeLab({ name: "course", nodes: [{}, { roles: [] }, { roles: [] }], cluster, services: false });
  onTestFinished(() => lab.labwright(["destroy", "--yes"]).finally(lab.remove));
  expectExit(await lab.labwright(["up"]));
  await expectProven(lab, ["--yes", ...findLessons("rancher-course").folders.slice(0, 5)]);
});
