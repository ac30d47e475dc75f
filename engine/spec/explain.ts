// Turns zod's issues into a cause and a fix.
import { isPlainObject } from "es-toolkit/predicate";
import { z } from "zod";
import type { Path } from "../contracts/description.js";
import type { KeyFinding } from "./findings.js";
import { valueAt } from "./paths.js";
import { literalSecret } from "./secrets.js";
import { nearest, offerChoices } from "./suggest.js";

type WithPath<Each> = Each extends unknown ? Omit<Each, "path"> & { path: Path } : never;
export type Issue = WithPath<z.core.$ZodIssue>;

const LONGEST_SHOWN = 100;
const SHAPE_FIXES: Record<string, string> = {
  object: "Write a map, with a `key: value` on each line.",
  record: "Write a map, with a `key: value` on each line.",
  array: "Write a list, in [brackets] or with a dash before each item.",
};

/** Of a short and a long form, only the issues of the form that the user wrote are kept. */
export function issuesOf(schema: z.ZodType, input: unknown): Issue[] {
  const error = (issue: z.core.$ZodRawIssue): string | undefined =>
    issue.code === "invalid_type" ? SHAPE_FIXES[issue.expected] : undefined;
  const flatten = (issues: z.core.$ZodIssue[], parent: Path): Issue[] =>
    issues.flatMap((issue) => {
      const path = [...parent, ...(issue.path as Path)];
      if (issue.code !== "invalid_union") return [{ ...issue, path }];
      const value = valueAt(input, path);
      const written = issue.errors[typeof value === "object" && value !== null ? 1 : 0];
      return written ? flatten(written, path) : [{ ...issue, path }];
    });
  return flatten(schema.safeParse(input, { error }).error?.issues ?? [], []);
}

export function explainValue(issue: Issue, value: unknown): KeyFinding {
  const { path } = issue;
  const params = issue.code === "custom" ? issue.params : undefined;
  const choices = issue.code === "invalid_value" && issue.values.length > 1 ? issue.values.map(String) : undefined;
  const fix = choices ? offerChoices(typeof value === "string" ? value : "", choices) : issue.message;
  if (value === undefined) return { path, message: `The key "${path.at(-1)}" is missing.`, fix };
  if (value === null) return { path, message: "The value is empty.", fix };
  if (params?.secret) return literalSecret(path);
  if (typeof params?.cause === "string") return { path, message: params.cause, fix };
  return { path, message: `${show(value)} is not ${choices ? "one of the choices" : "valid here"}.`, fix };
}

/** `meant` is the place that was most likely intended, seen from `parent`. */
export function explainKey(schema: z.ZodType, parent: Path, key: string): { finding: KeyFinding; meant?: Path } {
  const keys = keysAt(schema, parent);
  const meant = nearest(key, keys);
  const home = parent.length === 0 ? keys.find((section) => keysAt(schema, [section]).includes(key)) : undefined;
  // `password:hunter2` without its space is one key.
  const [name = key, value] = key.split(/[:=]/);
  const message = `There is no key "${name}${value === undefined ? "" : "…"}" here.`;
  const finding = (fix: string): KeyFinding => ({ path: [...parent, name], atKey: true, message, fix });
  if (value !== undefined) return { finding: finding("Write a colon and a space after the key."), meant: [name] };
  if (home) return { finding: finding(`Move it under "${home}".`), meant: [home, key] };
  if (meant) return { finding: finding(`Did you mean "${meant}"?`), meant: [meant] };
  return { finding: finding(`Remove it. The keys here are: ${keys.join(", ")}.`) };
}

function keysAt(schema: unknown, path: Path): string[] {
  const [key, ...rest] = path;
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) return keysAt(schema.unwrap(), path);
  if (schema instanceof z.ZodUnion) return schema.options.flatMap((option) => keysAt(option, path));
  if (schema instanceof z.ZodArray) return keysAt(schema.element, rest);
  if (!(schema instanceof z.ZodObject)) return [];
  return key === undefined ? Object.keys(schema.shape) : keysAt(schema.shape[key], rest);
}

/** Leaves out what may be a secret in the wrong place: a pasted key, or a URL with a password. */
function show(value: unknown): string {
  if (Array.isArray(value)) return value.length === 0 ? "An empty list" : "This list";
  if (isPlainObject(value)) return "A map";
  const text = JSON.stringify(value);
  return text.length > LONGEST_SHOWN || /\\n|:.*@/.test(text) ? "This text" : text;
}
