import { mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { digestOf, readValuesFile } from "../../../engine/addons/chart-source.js";
import { readManifests } from "../../../engine/addons/manifests.js";
import { rancherPassword } from "../../../engine/addons/rancher/password.js";
import { redact } from "../../../engine/workstation/secrets.js";
import { labFile, refusal, scratchFolder } from "../spec/labs.js";

const OBJECT = "apiVersion: v1\nkind: Namespace\n";

test("a folder gives its manifests by name, without empty, hidden or other files", () => {
  const folder = scratchFolder();
  const files = {
    "b.yml": `\uFEFF${OBJECT.replaceAll("\n", "\r\n")}`,
    "a.JSON": '{"apiVersion": "v1", "kind": "List"}',
    "c.yaml": "# later\n---\n",
    ".d.yaml": "x",
    "notes.md": "x",
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  expect(readManifests([folder]).map(({ file }) => basename(file))).toEqual(["a.JSON", "b.yml"]);
  expect(refusal(() => readManifests([scratchFolder()])).message).toContain("has no .yaml");
});

test.for([
  [`${OBJECT}---\nmetadata: {}\n`, 4, /no apiVersion/],
  [`${OBJECT}---\njust words\n`, 4, /no apiVersion/],
  [`${OBJECT}data:\n\tkey: a\n`, 4, /[Tt]ab/],
  [`${OBJECT}data: *missing\n`, 1, /alias/],
])("a mistake in %j is traced to its line", ([text, line, pattern]) => {
  const file = labFile(text);
  expect(refusal(() => readManifests([file])).problems).toMatchObject([
    { file, line, message: expect.stringMatching(pattern) },
  ]);
});

test("a file of values may be empty, and is otherwise a map", () => {
  expect(readValuesFile({ valuesFile: labFile("# none yet") })).toBe("# none yet");
  const { problems } = refusal(() => readValuesFile({ valuesFile: labFile("\n- a") }));
  expect(problems).toMatchObject([{ line: 2, message: "Values must be a map." }]);
});

test("a chart's digest follows its values and each of its files", () => {
  const folder = scratchFolder();
  mkdirSync(join(folder, "templates"));
  const digestWith = (text, values) => (
    writeFileSync(join(folder, "templates/a.yaml"), text),
    digestOf(folder, values)
  );
  const first = digestWith("a", {});
  expect(new Set([first, digestWith("b", {}), digestWith("a", { a: 1 })]).size).toBe(3);
  expect(digestWith("a", {})).toBe(first);
});

test("Rancher's password follows the seed, is masked, and may not be short", () => {
  const made = rancherPassword({}, "one");
  expect([rancherPassword({}, "one"), redact(made)]).toEqual([made, "[secret]"]);
  expect(rancherPassword({}, "two")).not.toBe(made);
  expect(refusal(() => rancherPassword({ password: { value: "too short" } }, "one")).code).toBe("rancher.password");
});
