// Whether a step is solved. A check that cannot look has not passed.
import { LabError } from "../contracts/error.js";
import type { Context } from "../contracts/events.js";
import { excerpt } from "../contracts/phrases.js";
import { quote } from "../host/commands.js";
import type { Fleet, Lab } from "../lab/lab.js";
import { toSeconds } from "../spec/units.js";
import type { Step } from "./lesson.js";
import { hostNamed } from "./node/prepare.js";
import { runOnNode } from "./node/scripts.js";
import { fillNames } from "./page/placeholders.js";

const CHECK_SECONDS = 60;
const SHOWN_LINES = 30;

type Check = Step["checks"][number];

export interface Stage {
  lab: Lab;
  fleet: Fleet;
}

export interface Verdict {
  passed: boolean;
  /** Why not. */
  output: string;
}

/** In their order, up to the first that fails. */
export async function checkStep({ checks }: Step, stage: Stage, context: Context): Promise<Verdict> {
  for (const check of checks) {
    const verdict = await runCheck(check, stage, context);
    if (!verdict.passed) return verdict;
  }
  return { passed: true, output: "" };
}

export async function runCheck(check: Check, stage: Stage, context: Context): Promise<Verdict> {
  const problem = await (check.gate ? gateProblem(check.gate, stage, context) : problemOnNode(check, stage, context));
  const message = check.message && fillNames(check.message, stage.fleet.plan);
  return {
    passed: problem === undefined,
    output: problem === undefined ? "" : [message, problem].filter(Boolean).join("\n"),
  };
}

export function describeCheck({ gate, object, field, url, path, run }: Check): string {
  return gate
    ? `the gate ${gate}`
    : (path ?? url ?? (object ? [object, field].join(" ").trim() : excerpt(run ?? "").slice(0, 60)));
}

async function gateProblem(gate: string, { lab, fleet }: Stage, context: Context): Promise<string | undefined> {
  const { runNamedGates } = await import("../gates/check-lab.js");
  try {
    const results = await runNamedGates(fleet, lab, gate, context);
    const failed = results.filter(({ status }) => status === "fail");
    if (failed.length > 0) return failed.map(({ id, summary }) => `The gate ${id} fails. ${summary}`).join("\n");
    const isSeen = results.some(
      ({ id, status }) => status === "pass" && (gate === "all" || `${id}.`.startsWith(`${gate}.`)),
    );
    return isSeen ? undefined : `The gate ${gate} does not run on this lab.`;
  } catch (error) {
    if (error instanceof LabError && error.code === "lab.not-up") return error.message;
    throw error;
  }
}

async function problemOnNode(check: Check, { fleet }: Stage, context: Context): Promise<string | undefined> {
  const fill = (text: string): string => fillNames(text, fleet.plan);
  const seconds = Math.min(toSeconds(check.timeout ?? CHECK_SECONDS), 600);
  const ran = await runOnNode(hostNamed(fleet, check.node), fill(scriptOf(check)), seconds, context);
  const [subject, shown] = [fill(describeCheck(check)), ran.output.split("\n").slice(-SHOWN_LINES).join("\n")];
  if (ran.stoppedAt) return `${shown}\nThe check was stopped after ${ran.stoppedAt} s.`.trim();
  if (ran.exitCode !== 0)
    return (
      shown ||
      [`The check failed with exit code ${ran.exitCode}, and said nothing. Its last commands:`, ...ran.trace].join(
        "\n  ",
      )
    );
  if (check.absent) return ran.output === "" ? undefined : `${subject} is still there.`;

  let value = ran.output;
  if (check.url) {
    const status = Number(value.slice(-3));
    if (check.status ? status !== check.status : status >= 400) return `${subject} answers with the status ${status}.`;
    value = value.slice(0, -3).trim();
  }
  const found = value === "" ? "nothing" : JSON.stringify(excerpt(value));
  if (check.equals !== undefined && value !== fill(`${check.equals}`))
    return `${subject} gives ${found}, and not "${fill(`${check.equals}`)}".`;
  if (check.contains && !value.includes(fill(check.contains)))
    return `${subject} gives ${found}, which lacks "${fill(check.contains)}".`;
  return check.field && check.equals === undefined && value === "" ? `${subject} is not set.` : undefined;
}

function scriptOf({ run, object, namespace = "default", field, absent, url, host }: Check): string {
  if (url)
    return quote([
      "curl",
      "-ksS",
      "--noproxy",
      "*",
      "-m",
      "10",
      "-w",
      "\\n%{http_code}",
      ...(host ? ["-H", `Host: ${host}`] : []),
      url,
    ]);
  if (!object) return run ?? "";
  const output = ["--output", field ? `jsonpath={${field}}` : "name", ...(absent ? ["--ignore-not-found"] : [])];
  // Its warnings are no part of the value.
  const asking = quote(["kubectl", "get", object, "--namespace", namespace, "--request-timeout=20s", ...output]);
  return `{ said=$(${asking} 2>&1 >&3) || { echo "$said"; exit 1; }; } 3>&1`;
}
