// What ships beside the code must agree with it.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { catalogue } from "../../../engine/catalogue.js";
import { planFromArgs } from "../../../engine/lab/load.js";
import { labJsonSchema } from "../../../engine/spec/lab-schema.js";
import { packagePath } from "../../../engine/workstation/paths.js";

const read = (path) => readFileSync(packagePath(path), "utf8");
const schema = JSON.parse(JSON.stringify(labJsonSchema(catalogue)));
const reference = ["lab-file", "rke2", "addons"].map((page) => read(`docs/${page}.md`)).join("\n");

function keysOf({ properties = {}, anyOf = [], items }) {
  const below = [...Object.values(properties), ...anyOf, ...(items ? [items] : [])];
  return [...Object.entries(properties), ...below.flatMap(keysOf)];
}

test("every key has a description for editors", () => {
  const keys = keysOf(schema);
  expect(keys.length).toBeGreaterThan(50);
  expect(keys.filter(([, { description }]) => !description).map(([key]) => key)).toEqual([]);
});

test("the default lab and the reference's examples give no needless warning", () => {
  const examples = [...reference.matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => text);
  expect(examples.length).toBeGreaterThan(3);
  for (const text of [read("lab.yaml"), ...examples]) {
    const { warnings } = planFromArgs({ name: "demo", ...parse(text) }, ".");
    expect(warnings).toEqual(text.includes("install: docker") ? [expect.stringContaining("kernel.panic")] : []);
  }
});
