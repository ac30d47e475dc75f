import { dirname, resolve } from "node:path";
import { sortBy, uniqBy } from "es-toolkit/array";
import { cloneDeep } from "es-toolkit/object";
import { isPlainObject } from "es-toolkit/predicate";
import type { z } from "zod";
import { catalogue, type ClusterOptions, type TargetSpec } from "../catalogue.js";
import type { Finding, Settings } from "../contracts/description.js";
import { LabError, refusal, type Problem } from "../contracts/error.js";
import type { Plan } from "../contracts/plan.js";
import type { Lock } from "../plan/lock.js";
import { makePlan, type Planned } from "../plan/make-plan.js";
import { readDocument } from "../spec/document.js";
import { readDraft } from "../spec/draft.js";
import { Findings, invalid } from "../spec/findings.js";
import { foreignFormatOf, FORMATS, hasKnownKey } from "../spec/foreign.js";
import type { LabSchema } from "../spec/lab-schema.js";
import { formatPath } from "../spec/paths.js";
import type { Reading } from "../spec/salvage.js";
import { findInlineValues } from "../spec/secrets.js";
import { userHome } from "../workstation/account.js";
import { quoteForUser } from "../workstation/user-shell.js";
import { readUserText } from "../workstation/user-text.js";
import { readLock, writeLock } from "./lock-file.js";
import { isPlanFile, readPlanFile } from "./plan-file.js";
import { predatesDefaults } from "./record.js";

/** The code of the error for a file that `import` reads. */
export const FOREIGN_FILE = "lab.foreign";

/** A lab's settings: the shape of the lab file. */
export type LabSpec = Omit<z.input<LabSchema>, "target" | "cluster"> & {
  target?: TargetSpec;
  cluster?: string | (Exclude<z.input<LabSchema>["cluster"], string | undefined> & ClusterOptions);
};

/** A lab file as it was at one moment. All that a verb asks and does follows from that one reading. */
export interface LabFile {
  file: string;
  plan: Plan;
  /** Absent for a plan file. */
  lock?: Lock;
}

/** Keeps the versions of the lock file beside it, where they still answer what the file asks for. */
export function loadLab(file: string): LabFile {
  return isPlanFile(file) ? { file, plan: readPlanFile(file) } : { file, ...readLabFile(file)() };
}

export function planFromFile(file: string): Plan {
  return loadLab(file).plan;
}

/** Unlike a file, arguments may hold a secret as `{value}`. Relative paths start at `baseFolder`. */
export function planFromArgs(args: unknown, baseFolder: string): Plan {
  const subject = "The lab";
  if (!isPlainObject(args)) throw invalid(subject, [notAMap(args)]);
  const { plan, mistakes } = sketchPlan(args, baseFolder);
  const problems = mistakes.map(({ path, message, fix }) => ({ path: formatPath(path), message, fix }));
  if (problems.length > 0) throw invalid(subject, problems);
  return plan;
}

/** Where there are mistakes, the plan has defaults in their place. */
export function sketchPlan(settings: Settings, baseFolder = "."): { plan: Plan; mistakes: Finding[] } {
  const findings = new Findings();
  const { plan } = planLab(settings, baseFolder, undefined, { findings, sourceAt: () => undefined });
  return { plan, mistakes: findings.mistakes };
}

/** Records the plan's exact versions, and the nodes' addresses, beside the lab file that it was made from. */
export function lockVersions({ file, lock }: LabFile): void {
  if (lock) writeLock(file, lock);
}

/** Returns what plans it, without reading it again. `edit` makes another lab of the file's settings, and a bare one gets no services unasked. */
export function readLabFile(file: string): (edit?: (settings: Settings) => Settings, isBare?: boolean) => Planned {
  const text = readUserText(file, {
    message: `There is no lab file ${file}.`,
    fix: "Write one with `labwright init`, or name one with -f FILE.",
  });
  const document = readDocument(text);
  refuseForeign(file, text, document.content?.value);
  if (!document.content && document.problems.length > 1 && !hasKnownKey(text)) throw noLabFile(file);
  // Curly quotes are text like any other, unless their line is wrong.
  const explained = (problem: Problem): Problem =>
    document.curlyQuotes.find(({ line }) => line === problem.line) ?? problem;
  const refuse = (problems: Problem[]): LabError =>
    invalid(
      file,
      inOrder(problems.map(explained)).map((problem) => ({ file, ...problem })),
    );
  if (!document.content) throw refuse(document.problems);
  const settings = document.content.value;
  if (!isPlainObject(settings)) throw refuse([{ ...document.locate([]), ...notAMap(settings) }]);

  const lock = readLock(file);

  return (edit = (same) => same, isBare = false) => {
    const findings = new Findings();
    for (const finding of findInlineValues(settings)) findings.refuse(finding);
    const planned = planLab(edit(cloneDeep(settings)), dirname(file), lock, {
      findings,
      sourceAt: (path) => document.sourceAt(path),
      isBare,
    });
    const mistakes = findings.mistakes.map(({ path, atKey, message, fix }) => ({
      ...document.locate(path, atKey),
      path: formatPath(path),
      message,
      fix,
    }));
    if (document.problems.length + mistakes.length > 0) throw refuse([...document.problems, ...mistakes]);
    return planned;
  };
}

/** A mistake under a YAML anchor is found at each use, and shown once. */
function inOrder(problems: Problem[]): Problem[] {
  const distinct = uniqBy(problems, ({ line, column, message }) => `${line}:${column}:${message}`);
  return sortBy(distinct, ["line", "column"]);
}

function planLab(
  settings: Settings,
  folder: string,
  lock: Lock | undefined,
  reading: Reading & { isBare?: boolean },
): Planned {
  const resolvePath = (path: string): string =>
    resolve(
      folder,
      path.replace(/^~(?=$|[/\\])/, () => userHome()),
    );
  const draft = readDraft(settings, catalogue, { ...reading, resolvePath });
  const { network } = draft.target;
  const foundNetwork = network.kind === "found" ? network.find(draft.targetSettings) : undefined;
  const getsNoDefaults = reading.isBare || predatesDefaults(draft.name);
  return makePlan({ ...draft, foundNetwork, getsNoDefaults }, catalogue, lock, reading.findings);
}

function refuseForeign(file: string, text: string, value: unknown): void {
  const format = foreignFormatOf(text, value);
  if (!format) return;
  throw refusal(
    FOREIGN_FILE,
    `${file} is ${FORMATS[format]}, and not a lab file.`,
    `Make one with \`labwright import ${quoteForUser(file)} -o lab.yaml\`. \`labwright doctor\` takes it as it is.`,
    file,
  );
}

function noLabFile(file: string): LabError {
  const message = `${file} is no lab file, and no other kind of file that Labwright reads.`;
  const fix = "Name a lab file with -f FILE, or write one with `labwright init`.";
  return refusal("lab.invalid", message, fix, file);
}

function notAMap(value: unknown): Problem {
  const message =
    value === null || value === undefined ? "The lab is empty." : "A lab must be a map of keys and values.";
  return { path: "", message, fix: "The shortest whole lab is `name: demo`." };
}
