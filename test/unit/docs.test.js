// The docs and the help must agree with the code.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { takeWhile, toMerged } from "es-toolkit";
import { split } from "shlex";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { planFromArgs } from "../../engine/lab/load.js";
import { packagePath } from "../../engine/workstation/paths.js";
import { examplesOf } from "../../scripts/examples.js";
import { markCommand } from "../../scripts/pass-through.js";
import { makeProgram } from "../../scripts/program.js";
import { generatedFiles } from "../../scripts/reference/files.js";
import { pathOf, verbNamed, verbsOf } from "../../scripts/verb-tree.js";
import { VSPHERE } from "./spec/labs.js";

const read = (path) => readFileSync(packagePath(path), "utf8");
const PAGES = [
  "README.md",
  ...readdirSync(packagePath("docs"), { recursive: true }).map((path) => join("docs", path)),
].filter((path) => path.endsWith(".md"));
const program = makeProgram();

const blocksOf = (text, language) =>
  [...text.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "gs"))].map(([, block]) => block);
const anchorsOf = (text) =>
  [...text.matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

function faultsOf(command) {
  const marked = markCommand(program, split(command.replace(/ (--|[|>#&]+)( .*)?$/, "")));
  const words = takeWhile(marked, (word) => word !== "--");
  const verb = verbNamed(program, words);
  const [next] = words.slice(pathOf(verb).split(" ").filter(Boolean).length);
  if (verb.commands.length > 0 && /^[a-z]/.test(next ?? "")) return [`${command}: no verb ${next}`];
  const known = [...verb.options.flatMap(({ long, short }) => [long, short]), "--help"];
  return words
    .filter((word) => /^--?[a-z]/.test(word) && !known.includes(word))
    .map((flag) => `${command}: no flag ${flag}`);
}

test("a wrong verb or flag would be noticed", () => {
  expect(["upp", "class upp", "up --no", "exec 1 -- ls -l"].map((command) => faultsOf(command).length)).toEqual([
    1, 1, 1, 0,
  ]);
});

test.for(Object.entries(await generatedFiles()))("%s is current: `npm run generate` rewrites it", ([path, text]) => {
  expect(read(path)).toBe(text);
});

test("every verb's help has an example", () => {
  expect(
    verbsOf(program)
      .filter((verb) => examplesOf(program, verb).length === 0)
      .map(pathOf),
  ).toEqual([]);
});

test.for(PAGES)("the commands, scripts and links of %s exist", (page) => {
  const text = read(page);
  const snippets = [
    ...blocksOf(text, "sh").flatMap((block) => block.split("\n")),
    ...[...text.matchAll(/`([^`\n]+)`/g)].map(([, code]) => code),
  ];
  const commands = snippets.flatMap((snippet) => /(?:^|npx |&& )labwright ([^\\]+)/.exec(snippet)?.[1].trim() ?? []);
  expect(commands.flatMap(faultsOf)).toEqual([]);

  const { scripts } = JSON.parse(read("package.json"));
  expect([...text.matchAll(/npm run ([\w:]+)/g)].map(([, name]) => name).filter((name) => !(name in scripts))).toEqual(
    [],
  );

  const links = [...text.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(packagePath(target)) || (anchor && !anchorsOf(read(target)).includes(anchor));
  });
  expect(links.map(([link]) => link)).toEqual([]);
});

test("the docs' lab files are valid, whole or as a part of a vSphere lab", () => {
  const blocks = PAGES.flatMap((page) => blocksOf(read(page), "yaml").map((block) => [page, parse(block)]));
  // The others are a line of a list, and a part of Pulumi.yaml.
  const labs = blocks.filter(([, lab]) => !Array.isArray(lab) && !lab.plugins);
  expect(labs.length).toBeGreaterThan(10);
  const problems = labs.flatMap(([page, lab]) => {
    try {
      planFromArgs(lab.name ? lab : { name: "demo", ...(lab.target?.kind ? lab : toMerged(VSPHERE, lab)) }, ".");
      return [];
    } catch (error) {
      return [[page, error.fields.problems]];
    }
  });
  expect(problems).toEqual([]);
});
