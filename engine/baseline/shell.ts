import { randomUUID } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import { outage } from "../contracts/error.js";
import type { Context } from "../contracts/events.js";
import type { Host, RunResult } from "../contracts/host.js";
import { redact } from "../workstation/secrets.js";

export interface Script {
  /** Completes "Could not …". */
  purpose: string;
  text: string;
  fix?: string;
}

interface Batch {
  questions: string[];
  answers: Promise<string[]>;
}

const gathering = new WeakMap<Host, Batch>();

const PRELUDE = 'export LC_ALL=C PATH="$PATH:/usr/sbin:/sbin"; umask 022';
const SHELL = ["sh", "-s"];
const SCRIPT_SECONDS = 180;
const LINES_SHOWN = 12;

/** Stops at the first command that fails. The script travels on standard input, so it may hold secrets. */
export async function execute(
  host: Host,
  script: Script,
  { signal }: Pick<Context, "signal">,
  timeoutSeconds = SCRIPT_SECONDS,
): Promise<string> {
  return outputOf(host, script, await host.run(SHELL, { input: inputOf(script), signal, timeoutSeconds }));
}

/** The braces make the shell read all of it first, so a dropped connection never runs half a script. */
function inputOf({ text }: Script): string {
  return `${PRELUDE}; set -e\n{\n:\n${text}\n} </dev/null\n`;
}

function outputOf(host: Host, script: Script, { exitCode, stdout, stderr }: RunResult): string {
  if (exitCode === 0) return stdout;
  throw outage(
    "baseline.failed",
    `Could not ${script.purpose} on ${host.name}: ${lastLines(stderr) || lastLines(stdout) || `exit code ${exitCode}`}`,
    script.fix ?? `Repair what the message names on ${host.name}, then run \`labwright up\` again.`,
    host.name,
  );
}

/**
 * Each answer is what its command printed, whatever its exit code. All that is asked of a host in one turn of the event
 * loop shares a round trip, so inspecting every step side by side costs one session.
 */
export async function ask<const Questions extends readonly string[]>(
  host: Host,
  questions: Questions,
  context: Context,
): Promise<{ [Index in keyof Questions]: string }> {
  const batch = gathering.get(host) ?? startBatch(host, context);
  const end = batch.questions.push(...questions);
  return (await batch.answers).slice(end - questions.length, end) as { [Index in keyof Questions]: string };
}

function startBatch(host: Host, context: Context): Batch {
  const questions: string[] = [];
  const answers = nextTurn().then(async () => {
    gathering.delete(host);
    const separator = randomUUID();
    const text = ["set +e", ...questions.map((question) => `{\n${question}\n} 2>/dev/null; printf ${separator}`)];
    return (await execute(host, { purpose: "read the settings", text: text.join("\n") }, context)).split(separator);
  });
  gathering.set(host, { questions, answers });
  return { questions, answers };
}

export function lines(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}

export function words(text: string): string[] {
  return text.split(/\s+/).filter(Boolean);
}

export function lastLines(output: string): string {
  return lines(redact(output)).slice(-LINES_SHOWN).join("\n");
}
