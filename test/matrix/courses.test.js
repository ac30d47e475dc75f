// Our own lessons pass `lesson test`, wherever they need no Rancher and no internet.
import { expect, test } from "vitest";
import { lab, labwright, useSharedLab } from "../support/ill-lab.js";
import { expectProven } from "../support/proven-lessons.js";

useSharedLab();

test("the lesson of `lesson new`", async () => {
  await labwright(0, "lesson", "new", "mine");
  await expectProven(lab, ["mine"]);
});

test("the Kubernetes course", () => expectProven(lab, ["kubernetes"]));

test("the Rancher course, from lab 6 on", { timeout: 1_200_000 }, async () => {
  const { lessons } = await labwright(0, "lesson", "validate", "rancher-course");
  const later = lessons.slice(5).map(({ path }) => `rancher-course/${path}`);
  const { lessons: results } = await labwright(0, "lesson", "test", "--no-reset", ...later);
  const ran = results.flatMap(({ steps }, at) => (steps.every(({ status }) => status === "passed") ? at + 6 : []));
  expect(ran).toEqual([16, 17, 18, 19, 29, 30, 31, 32, 33, 34, 35]);
});
