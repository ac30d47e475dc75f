import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { writeLab } from "../../../scripts/init/write-lab.js";
import { refusal, scratchFolder } from "./labs.js";

const MANIFEST = { name: "shop", scripts: { test: "jest" }, devDependencies: { "@pulumi/pulumi": "3.250.0" } };

function project(files) {
  const folder = scratchFolder();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const read = (name) => readFileSync(join(folder, name), "utf8");
  return { folder, read, init: (more) => writeLab({ file: join(folder, "lab.yaml"), pulumi: true, ...more }) };
}

test.each([false, true])(
  "`init --pulumi` adds to a package, with --force %s, and a second time changes nothing",
  (force) => {
    const { read, init } = project({ "package.json": JSON.stringify(MANIFEST, null, "\t"), "index.js": "mine" });
    init({ force });
    const dependencies = { labwright: expect.stringMatching(/^file:/) };
    expect(JSON.parse(read("package.json"))).toEqual({ ...MANIFEST, dependencies });
    expect([read("package.json").slice(0, 3), read("index.js")]).toEqual(["{\n\t", "mine"]);
    expect(read(parse(read("Pulumi.yaml")).main)).toContain("module.exports");
    expect(init({ force }).files).toEqual([]);
  },
);

test("and to a Pulumi project, whose program, comments, plugins and stack stay", () => {
  const { read, init, folder } = project({
    "Pulumi.yaml": "# Ours.\nname: shop\nruntime: nodejs\nplugins:\n  providers:\n    - {name: own, path: bin}\n",
    "Pulumi.demo.yaml": "encryptionsalt: v1:abc\nconfig:\n  shop:size: 3\n",
  });
  expect(init({ preset: "vsphere-ubuntu", name: "demo", force: true }).toAdd).toContain('Lab.fromFile("lab.yaml")');
  expect(read("Pulumi.yaml")).toMatch(/^# Ours\.\nname: shop/);
  expect(parse(read("Pulumi.yaml")).plugins.providers.map(({ name }) => name)).toEqual(["own", "labwright"]);
  expect(parse(read("Pulumi.demo.yaml"))).toEqual({
    encryptionsalt: "v1:abc",
    config: { "shop:size": 3, "labwright:file": "lab.yaml" },
  });
  expect(readdirSync(folder)).not.toContain("index.js");
});

test("a project in another language is refused, and nothing is written", () => {
  const { init, folder } = project({ "Pulumi.yaml": "name: shop\nruntime: python\n" });
  expect(refusal(init).message).toContain("its runtime is python");
  expect(readdirSync(folder)).toEqual(["Pulumi.yaml"]);
});
