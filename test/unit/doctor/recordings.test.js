// Evidence of labs that the slow tests really broke, as differences from the healthy one. See docs/testing.md.
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { FOLDER, healthyWith, tellingOf } from "../../support/recordings/changes.js";
import { CAUSES, judge } from "./recording.js";

const RECORDED = readdirSync(FOLDER).map((name) => name.replace(/\.json$/, ""));

test.for(RECORDED)("%s is named as it was on the real lab", (id) => {
  const { distro, changes, told } = JSON.parse(readFileSync(new URL(`${id}.json`, FOLDER), "utf8"));
  expect(tellingOf(id, judge(healthyWith({ ...changes, "lab/distro": distro })))).toEqual(told);
});

test("every cause that the docs say was found on a real fault has a recording of one", () => {
  expect(CAUSES.filter(({ id, proof, find }) => find && !proof && !RECORDED.includes(id)).map(({ id }) => id)).toEqual(
    [],
  );
});
