import { OWN_FAILURE } from "../../engine/contracts/error.js";
import { formatCauses } from "../../engine/report/causes.js";
import { formatError } from "../../engine/report/format.js";
import { formatTime } from "../../engine/report/text.js";
import { redactedJson } from "../../engine/workstation/secrets.js";
import { quoteForUser } from "../../engine/workstation/user-shell.js";
import type { RunReport, RunRequest } from "../../stacks/ci/run.js";
import { parseCount, parseDeadline, parseLifetime } from "../options.js";
import { defineVerb, perform, Verb } from "../verb.js";

export function register(program: Verb): void {
  defineVerb(program, "run", "make a lab, run a command with it, destroy it, and return the command's exit code")
    .argument("<command...>", "the command and its arguments, after --")
    .option("--timeout <time>", "for all of it, from the queue to the clean-up", parseDeadline, 3600)
    .option("--keep-on-failure <time>", "keep a failed lab for this long, such as 2h", parseLifetime)
    .option("--slots <count>", "how many labs may share the subnet; by default up to 10", parseCount)
    .option("-o, --output <folder>", "for junit.xml, result.json and the bundle", "labwright-results")
    .action(async (command: string[], options: Omit<RunRequest, "command">) => {
      let exitCode = OWN_FAILURE;
      await perform(options, async (run) => {
        const { runInLab } = await import("../../stacks/ci/run.js");
        const report = await runInLab({ ...options, command }, run);
        ({ exitCode } = report);
        // Standard output is the command's.
        if (!options.json) console.error(describe(report));
        return { json: JSON.parse(redactedJson(report)) as object, text: "" };
      });
      process.exitCode = exitCode;
    });
}

function describe({ name, error, causes, commandExitCode, kept, files }: RunReport): string {
  return [
    causes.length > 0 && formatCauses(causes, process.stderr),
    error && formatError(error, process.stderr),
    commandExitCode !== undefined && `The command exited with ${commandExitCode}.`,
    kept &&
      `The lab ${name} is kept until ${formatTime(kept.until)}. The verbs reach it with -f ${quoteForUser(kept.file)}`,
    `Wrote ${Object.values(files).join(", ")}`,
  ]
    .filter(Boolean)
    .join("\n");
}
