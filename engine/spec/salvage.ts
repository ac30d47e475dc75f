import { isPlainObject } from "es-toolkit/predicate";
import type { z } from "zod";
import type { Path } from "../contracts/description.js";
import { explainKey, explainValue, type Issue, issuesOf } from "./explain.js";
import type { Findings } from "./findings.js";
import { valueAt } from "./paths.js";

export interface Reading {
  findings: Findings;
  /** A scalar as it is spelt in the file, which tells 20.10 from 20.1. */
  sourceAt(path: Path): string | undefined;
}

// Any other key with no value is as good as absent. These may mean none, or have lost what belongs under them.
const AMBIGUOUS_WHEN_EMPTY = ["roles", "nodes", "target"];

/** Reports all that is wrong with `input`, which lies at `base` in the lab, and takes it out of `input`. */
export function salvage(schema: z.ZodType, input: object, base: Path, reading: Reading): void {
  for (const { path } of issuesOf(schema, input).filter(({ path }) => valueAt(input, path) === null)) {
    // A label with no value is a label all the same.
    if (path.at(-2) === "labels") set(input, path, "");
    else if (!AMBIGUOUS_WHEN_EMPTY.includes(String(path.at(-1)))) clear(input, path);
  }
  for (const issue of issuesOf(schema, input))
    convertScalar(issue, input, (path) => reading.sourceAt([...base, ...path]));
  // Rules about a whole map run only once its parts are sound, so each round may bring more to light.
  for (let removed = true; removed;) {
    const issues = issuesOf(schema, input);
    // Keys first: a misspelt key explains a missing one.
    for (const issue of issues) reportKeys(issue, schema, input, base, reading.findings);
    const findings = issues
      .filter(({ code }) => code !== "unrecognized_keys")
      .map((issue) => ({ ...explainValue(issue, valueAt(input, issue.path)), path: [...base, ...issue.path] }));
    for (const finding of findings) {
      reading.findings.refuse(finding);
      reading.findings.markBroken(finding.path);
    }
    const places = issues.flatMap((issue) => placesToClear(issue, input));
    removed = places.filter((place) => clear(input, place)).length > 0;
  }
}

/** YAML guesses whether `20.10` or `"22"` is a number. The schema knows. */
function convertScalar(issue: Issue, input: object, sourceAt: Reading["sourceAt"]): void {
  if (issue.code !== "invalid_type") return;
  const value = valueAt(input, issue.path);
  // Only for a label is `true` likely to be meant as text.
  const isScalar = typeof value === "number" || (typeof value === "boolean" && issue.path.at(-2) === "labels");
  if (issue.expected === "string" && isScalar) set(input, issue.path, sourceAt(issue.path) ?? String(value));
  if (issue.expected === "number" && typeof value === "string" && /^\d+$/.test(value))
    set(input, issue.path, Number(value));
}

function reportKeys(issue: Issue, schema: z.ZodType, input: object, base: Path, findings: Findings): void {
  if (issue.code !== "unrecognized_keys") return;
  for (const key of issue.keys) {
    const { finding, meant } = explainKey(schema, issue.path, key);
    findings.mistakes.push({ ...finding, path: [...base, ...finding.path] });
    const place = meant && [...issue.path, ...meant];
    if (place && valueAt(input, place) === undefined) findings.markBroken([...base, ...place]);
  }
}

/** A map that lacks a key goes as a whole, and so does a list with a wrong item. */
function placesToClear(issue: Issue, input: object): Path[] {
  if (issue.code === "unrecognized_keys") return issue.keys.map((key) => [...issue.path, key]);
  const place = valueAt(input, issue.path) === undefined ? issue.path.slice(0, -1) : issue.path;
  return [typeof place.at(-1) === "number" ? place.slice(0, -1) : place];
}

function clear(input: object, path: Path): boolean {
  const [parent, key] = [valueAt(input, path.slice(0, -1)), path.at(-1)];
  return (
    key !== undefined && isPlainObject(parent) && Object.hasOwn(parent, key) && Reflect.deleteProperty(parent, key)
  );
}

function set(input: object, path: Path, value: unknown): void {
  Reflect.set(valueAt(input, path.slice(0, -1)) as object, path.at(-1) ?? "", value);
}
