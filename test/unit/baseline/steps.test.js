import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { afterEach, beforeEach, expect, test } from "vitest";
import { converge, differences } from "../../../engine/baseline/converge.js";
import { declaredStep } from "../../../engine/baseline/declared-step.js";
import { testContext } from "../../support/context.js";

let folder, host;
const at = (name) => join(folder, name);
const step = (declaration) => declaredStep({ id: "test", purpose: "test", ...declaration });
const apply = (...steps) => converge(host, steps, testContext());
const drift = async (...steps) => (await differences(host, steps, testContext())).flatMap((found) => found.drift);

// This machine's own shell, with the scratch folder for /run.
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "baseline-"));
  host = {
    name: "here",
    commands: [],
    run([program, ...args], { input }) {
      host.commands.push([program, ...args]);
      return execa(program, args, {
        input: input.replaceAll("/run/", `${folder}/`),
        reject: false,
        stripFinalNewline: false,
      });
    },
  };
});
afterEach(() => rmSync(folder, { recursive: true }));

test("a file's text arrives as it is, and in no command's arguments", async () => {
  const content = `'"$(false)\` \\n %s é\n}\n\n`;
  await apply(step({ files: [{ path: at("a b/c"), content, mode: "600" }] }));
  expect(readFileSync(at("a b/c"), "utf8")).toBe(content);
  expect(statSync(at("a b/c")).mode & 0o777).toBe(0o600);
  expect(new Set(host.commands.map(String))).toEqual(new Set(["sh,-s"]));
});

test("steps are inspected in one round trip, and drift never quotes a file", async () => {
  writeFileSync(at("open"), "secret", { mode: 0o644 });
  writeFileSync(at("old"), "secret");
  const files = [
    { path: at("open"), content: "secret", mode: "600" },
    { path: at("old"), content: "" },
    { path: at("new"), content: "secret" },
  ];
  expect(await drift(...files.map((file) => step({ files: [file] })))).toEqual([
    `${at("open")} has mode 644, not 600`,
    `${at("old")} is left over`,
    `${at("new")} is missing`,
  ]);
  expect(host.commands).toHaveLength(1);
});

test("a file that its validator refuses does not replace the old one", async () => {
  writeFileSync(at("file"), "good");
  await expect(
    apply(step({ files: [{ path: at("file"), content: "bad", validator: "grep -q good" }] })),
  ).rejects.toThrow(/Could not test on here/);
  expect([readdirSync(folder), readFileSync(at("file"), "utf8")]).toEqual([["file"], "good"]);
});

test("a reload that did not finish is owed, though the files are right", async () => {
  const files = [{ path: at("file"), content: "text" }];
  await expect(apply(step({ files, reload: "echo interrupted >&2; false" }))).rejects.toThrow(/interrupted/);
  const again = step({ files, reload: `echo once >>${at("reloads")}` });
  expect(await drift(again)).toEqual(["the test settings are written but not in effect"]);
  await apply(again);
  await apply(again);
  expect(readFileSync(at("reloads"), "utf8")).toBe("once\n");
});

test("a step that another has upset is applied too", async () => {
  writeFileSync(at("first"), "text");
  const second = step({
    conditions: [{ test: `[ -e ${at("second")} ]`, drift: "x", repair: `mv ${at("first")} ${at("second")}` }],
  });
  await apply(step({ files: [{ path: at("first"), content: "text" }] }), second);
  expect(readdirSync(folder)).toEqual(["first", "second"]);
});

test("a step that does not take fails, and says what still differs", async () => {
  await expect(apply(step({ conditions: [{ test: "false", drift: "swap is on", repair: "true" }] }))).rejects.toThrow(
    "here still differs from the plan after its set-up: swap is on.",
  );
});
