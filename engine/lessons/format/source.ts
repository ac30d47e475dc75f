// One file of settings, which collects its mistakes with their lines.
import { isPlainObject, once } from "es-toolkit";
import type { z } from "zod";
import type { Path } from "../../contracts/description.js";
import { messageOf, type Problem } from "../../contracts/error.js";
import { readDocument } from "../../spec/document.js";
import { Findings } from "../../spec/findings.js";
import { formatPath } from "../../spec/paths.js";
import { salvage } from "../../spec/salvage.js";
import { textIn, Unusable } from "./folder.js";

export interface Source<T> {
  /** Absent if it has a mistake. */
  value?: T;
  problems: Problem[];
  refuse(path: Path, message: string, fix: string): void;
  /** What `read` finds unusable becomes a mistake at that place. */
  trying<Result>(path: Path, read: () => Result): Result | undefined;
  /** Such as `index.json:7`. */
  where(path: Path): string;
}

/** `file` is its path as the user knows it. */
export function readSource<T>(folder: string, name: string, file: string, schema: z.ZodType<T>): Source<T> {
  let text = "";
  // Most lessons are sound, and never need their lines.
  const document = once(() => readDocument(text));
  const problems: Problem[] = [];
  const refuse = (path: Path, message: string, fix: string, atKey?: boolean): void =>
    void problems.push({ file, ...document().locate(path, atKey), path: formatPath(path), message, fix });
  const source: Source<T> = {
    problems,
    refuse,
    where: (path) => `${name}:${document().locate(path).line}`,
    trying(path, read) {
      try {
        return read();
      } catch (error) {
        if (!(error instanceof Unusable)) throw error;
        return void refuse(path, error.message, error.fix);
      }
    },
  };

  text = source.trying([], () => textIn(folder, name)) ?? "";
  if (problems.length > 0) return source;
  let value: unknown;
  if (name.endsWith(".json")) {
    try {
      value = JSON.parse(text);
    } catch (error) {
      problems.push({ file, ...jsonProblem(text, messageOf(error), document().problems) });
    }
  } else {
    value = document().content?.value ?? {};
    problems.push(...document().problems.map((problem) => ({ file, ...problem })));
  }
  if (problems.length > 0) return source;
  if (!isPlainObject(value))
    return (refuse([], "It is not a map of keys and values.", "`labwright lesson new` writes a sound one."), source);

  const findings = new Findings();
  salvage(schema, value, [], { findings, sourceAt: (path) => document().sourceAt(path) });
  for (const { path, message, fix, atKey } of findings.mistakes) refuse(path, message, fix, atKey);
  return problems.length > 0 ? source : { ...source, value: schema.parse(value) };
}

/** V8 gives no position for some mistakes, and then quotes the text around them. */
function jsonProblem(text: string, said: string, [asYaml]: Problem[]): Problem {
  const [, given] = /at position (\d+)/.exec(said) ?? [];
  const [, cut, around] = /^Unexpected token .*?, (\.\.\.)?"([^]*)"(?:\.\.\.)? is not valid JSON$/s.exec(said) ?? [];
  const offset = given ?? (around === undefined ? text.length : text.indexOf(around) + (cut ? 10 : 0));
  const line = given === undefined && !cut && asYaml ? asYaml.line : text.slice(0, Number(offset)).split("\n").length;
  const message = `It is not JSON: ${said.replace(/,? (in JSON at position|at position|(\.\.\.)?")[^]*/, "")}.`;
  return { line, path: "", message, fix: "Check the commas, quotes and brackets there, and just before." };
}
