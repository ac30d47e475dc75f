import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { packagePath } from "../../engine/workstation/paths.js";
import { GROUPS } from "../support/groups.js";

test("every slow test is in one group", () => {
  const slow = ["matrix", "vm"].flatMap((folder) =>
    readdirSync(packagePath("test", folder)).map((name) => `test/${folder}/${name}`),
  );
  expect(Object.values(GROUPS).flat().sort()).toEqual([...slow, "test/contract/target.test.js"].sort());
});

test("docs/testing.md names every group", () => {
  const page = readFileSync(packagePath("docs", "testing.md"), "utf8");
  expect(Object.keys(GROUPS).filter((name) => !page.includes(`| \`${name}\``))).toEqual([]);
});
