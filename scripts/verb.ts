import { Command } from "commander";
import { toLabError } from "../engine/contracts/error.js";
import type { Context } from "../engine/contracts/events.js";
import { formatError } from "../engine/report/format.js";
import { createReporter } from "../engine/report/terminal.js";
import { createTimings } from "../engine/report/timings.js";
import { patience } from "../engine/workstation/patience.js";
import { redact, redactedJson } from "../engine/workstation/secrets.js";
import { outputLost } from "./output.js";
import { abortOnSignals } from "./signals.js";

export interface CommonOptions {
  file: string;
  json?: boolean;
}

export interface Run extends Context {
  /** Seconds by phase, so far. */
  timings(): Record<string, number>;
  /** For a verb that serves until it is stopped: says its outcome now, and nothing at its end. */
  announce(outcome: Outcome): void;
}

/** What a verb has to say, in both forms. */
export interface Outcome {
  /** `ok: true` is added unless it says otherwise. */
  json: object;
  text: string;
  exitCode?: number;
}

export const JSON_OPTION = ["--json", "print one JSON document, failures included"] as const;

export class Verb extends Command {
  override createCommand(name?: string): Verb {
    return new Verb(name);
  }

  /** Like `action`. The work gets the arguments, the options and the run. */
  perform<Given extends unknown[]>(work: (...given: Given) => Outcome | Promise<Outcome>): this {
    return this.action(() =>
      perform(this.opts(), (run) => work(...([...(this.processedArgs as unknown[]), this.opts(), run] as Given))),
    );
  }
}

/** Adds a verb with the options that all verbs share. Verbs import heavy code inside their action. */
export function defineVerb(parent: Verb, nameAndArguments: string, description: string): Verb {
  return parent
    .command(nameAndArguments)
    .description(description)
    .option("-f, --file <file>", "the lab file", process.env.LABWRIGHT_FILE || "lab.yaml")
    .option(...JSON_OPTION);
}

/** Runs a verb: progress goes to standard error, the outcome to standard output, and a failure sets the exit code. */
export async function perform(
  options: Pick<CommonOptions, "json">,
  work: (run: Run) => Outcome | Promise<Outcome>,
): Promise<void> {
  const reporter = createReporter(process.stderr);
  const timings = createTimings();
  let hasSpoken = false;
  const say = ({ json, text }: Outcome): void => {
    if (hasSpoken) return;
    hasSpoken = true;
    if (options.json) console.log(JSON.stringify({ ok: true, ...json }, null, 2));
    else if (text) console.log(text.trimEnd());
  };
  const run: Run = {
    announce: say,
    signal: AbortSignal.any([abortOnSignals(), outputLost]),
    emit(event) {
      timings.listen(event);
      reporter.listen(event);
    },
    timings: () => timings.seconds(),
  };
  try {
    // A bad value is refused here, and not in the middle of the work.
    patience();
    const outcome = await work(run);
    reporter.close();
    say(outcome);
    process.exitCode = outcome.exitCode ?? 0;
  } catch (error) {
    reporter.close();
    const isConsequence = outputLost.aborted && toLabError(error).code === "interrupted";
    if (!isConsequence) reportFailure(error, options);
  }
}

export function reportFailure(error: unknown, options: Pick<CommonOptions, "json">): void {
  const { fields, exitCode } = toLabError(error);
  const { category, transient, ...shown } = fields;
  if (process.env.LABWRIGHT_DEBUG && error instanceof Error) console.error(redact(error.stack ?? ""));
  if (options.json) console.log(redactedJson({ ok: false, error: shown }));
  else console.error(formatError(fields, process.stderr));
  process.exitCode = exitCode;
}
