import { LabError, outage } from "../contracts/error.js";
import type { Host, RunOptions, RunResult } from "../contracts/host.js";
import { redact } from "../workstation/secrets.js";

const LONGEST_COMMAND = 120;
const OUTPUT_LINES = 12;
const LONGEST_OUTPUT = 2000;

/** Words as `sh` reads them back. */
export function quote(words: string[]): string {
  // "=" is not plain: a first word that holds one would be taken for an assignment.
  return words.map((word) => (/^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`)).join(" ");
}

/** The command's standard output, untrimmed. A non-zero exit code is an error. */
export async function mustRun(host: Host, command: string[], options?: RunOptions): Promise<string> {
  const result = await host.run(command, options);
  if (result.exitCode !== 0) throw commandFailed(host.name, describeCommand(command), result);
  return result.stdout;
}

/** Like `mustRun`. The script sees `args` as $1 and on, and sets its own shell options. */
export function runScript(host: Host, script: string, args: string[] = [], options?: RunOptions): Promise<string> {
  return mustRun(host, scriptCommand(script, args), options);
}

export function scriptCommand(script: string, args: string[]): string[] {
  return ["sh", "-c", script, "sh", ...args];
}

/** One short line, fit for a message. */
export function describeCommand(command: string[]): string {
  const line = redact(command.join(" ")).replace(/\s+/g, " ").trim();
  return `\`${line.length > LONGEST_COMMAND ? `${line.slice(0, LONGEST_COMMAND)}…` : line}\``;
}

export function commandFailed(node: string, action: string, result: RunResult): LabError {
  const output = [result.stdout, result.stderr].map(endOf).filter(Boolean).join("\n");
  return outage(
    "command.failed",
    `On ${node}, ${action} failed with exit code ${result.exitCode}${output ? `:\n${output}` : "."}`,
    `Repair the cause on ${node}, then run the command again.`,
    node,
  );
}

/** The last lines of a command's output, where the cause usually is. */
export function endOf(output: string): string {
  return redact(output).trim().split("\n").slice(-OUTPUT_LINES).join("\n").slice(-LONGEST_OUTPUT);
}
