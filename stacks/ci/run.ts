import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import type { CauseReport } from "../../engine/contracts/cause.js";
import type { CheckResult } from "../../engine/contracts/check.js";
import {
  codeOf,
  LabError,
  type LabErrorFields,
  messageOf,
  outage,
  OWN_FAILURE,
  refusal,
  toLabError,
} from "../../engine/contracts/error.js";
import { type Context, warn } from "../../engine/contracts/events.js";
import { type Step, toJunit } from "../../engine/report/junit.js";
import { redactedJson } from "../../engine/workstation/secrets.js";
import { saveBundle } from "../bundle.js";
import type { LabSummary } from "../update.js";
import { runCommand } from "./command.js";
import { JobLab } from "./job-lab.js";
import { environmentOf } from "./temporary-lab.js";

// Of the timeout, for the bundle and the removal.
const RESERVE = { share: 0.2, mostSeconds: 240 };
// Even past the timeout: a lab that is left behind costs more than a late job.
const LEAST_REMOVAL_SECONDS = 60;
const FILES = { junit: "junit.xml", json: "result.json", bundle: "bundle.tar.gz" };

export interface RunRequest {
  file: string;
  command: string[];
  /** In seconds, as is `keepOnFailure`. */
  timeout: number;
  keepOnFailure?: number;
  slots?: number;
  output: string;
  json?: boolean;
}

export interface RunReport extends Partial<Pick<LabSummary, "urls">> {
  ok: boolean;
  name: string;
  exitCode: number;
  /** Absent if the command did not run to its end. */
  commandExitCode?: number;
  versions?: { kubernetes?: string; docker?: string };
  checks: CheckResult[];
  causes: CauseReport[];
  steps: Step[];
  timings: Record<string, number>;
  files: Partial<typeof FILES>;
  kept?: { until: string; file: string };
  error?: Omit<LabErrorFields, "transient">;
}

/** Throws only before anything is made, and even then leaves its results. */
export async function runInLab(
  request: RunRequest,
  context: Context & { timings(): Record<string, number> },
): Promise<RunReport> {
  clearOutput(request.output);
  const run = new Run(openLab(request), request, context);
  await run.work();
  await run.cleanUp();
  return run.save(context.timings());
}

function openLab({ file, slots, output }: RunRequest): JobLab {
  try {
    return new JobLab(file, slots);
  } catch (cause) {
    const { transient, ...error } = toLabError(cause).fields;
    const steps = [{ name: "up", seconds: 0, failure: failureOf(error) }];
    saveResults({ ...emptyReport(basename(file)), steps, error }, output);
    throw cause;
  }
}

function emptyReport(name: string): RunReport {
  return { ok: false, name, exitCode: OWN_FAILURE, checks: [], causes: [], steps: [], timings: {}, files: {} };
}

function failureOf({ code, message, problems = [], fix }: LabErrorFields): Step["failure"] {
  const lines = problems.map(({ file, line, message }) => `${[file, line].filter(Boolean).join(":")}: ${message}`);
  return { type: code, message: [message, ...lines, fix].join("\n") };
}

function saveResults(report: RunReport, folder: string): RunReport {
  const [junit, json] = [resolve(folder, FILES.junit), resolve(folder, FILES.json)];
  const whole = { ...report, files: { ...report.files, junit, json } };
  writeFileSync(junit, toJunit(report.name, report.steps, report.checks));
  writeFileSync(json, `${redactedJson(whole)}\n`);
  return whole;
}

class Run {
  private readonly report: RunReport;
  private readonly reserveMs: number;
  private readonly deadline: number;

  constructor(
    private readonly job: JobLab,
    private readonly request: RunRequest,
    private readonly context: Context,
  ) {
    this.reserveMs = Math.min(request.timeout * RESERVE.share, RESERVE.mostSeconds) * 1000;
    // The process's own start counts.
    this.deadline = request.timeout * 1000;
    this.report = emptyReport(job.lab.name);
  }

  async work(): Promise<void> {
    const { job, report, request } = this;
    const timeout = within(this.leftMs() - this.reserveMs);
    const context: Context = {
      signal: AbortSignal.any([this.context.signal, timeout]),
      emit: (event) => {
        if (event.type === "diagnosis") Object.assign(report, { checks: event.checks, causes: event.causes });
        this.context.emit(event);
      },
    };
    const explain = (error: unknown): unknown =>
      timeout.aborted ? timedOut(request.timeout, this.reserveMs) : this.context.signal.aborted ? interrupted() : error;

    const running = await this.step("up", () => job.up(this.leftMs() / 1000, context), explain);
    report.name = job.lab.name;
    if (!running) return;
    const { urls, checks, plan } = running;
    Object.assign(report, { urls, checks, versions: { kubernetes: plan.cluster.version, docker: plan.docker } });
    const launch = {
      env: environmentOf(running, job.lab.file),
      quiet: Boolean(request.json),
      graceMs: Math.min(this.reserveMs / 4, 10_000),
    };
    report.commandExitCode = await this.step(
      "command",
      () => runCommand(request.command, launch, context.signal),
      explain,
    );
    const step = report.steps.at(-1);
    if (step && report.commandExitCode)
      step.failure = { type: "exit", message: `The command exited with ${report.commandExitCode}.` };
  }

  /** A job that was cancelled has little time, and nobody wants its evidence or its lab. */
  async cleanUp(): Promise<void> {
    const { job, report, request } = this;
    const { lab } = job;
    const hasFailed = report.commandExitCode !== 0 && !this.context.signal.aborted;
    if (hasFailed) await this.gather();
    const context = { ...this.context, signal: within(Math.max(this.leftMs(), LEAST_REMOVAL_SECONDS * 1000)) };
    const seconds = hasFailed && request.keepOnFailure;
    const until = seconds && (await this.step("keep", () => lab.keep(seconds, context)));
    if (until) report.kept = { until, file: lab.file };
    else
      await this.step(
        "destroy",
        () => job.remove(context),
        (error) => leftBehind(lab.name, error),
      );
  }

  save(timings: Record<string, number>): RunReport {
    const { report } = this;
    report.exitCode = report.commandExitCode || (report.error ? OWN_FAILURE : 0);
    return saveResults({ ...report, ok: report.exitCode === 0, timings }, this.request.output);
  }

  private async gather(): Promise<void> {
    const { report } = this;
    const signal = AbortSignal.any([this.context.signal, within(this.leftMs() - this.reserveMs / 2)]);
    const gates = report.causes.length > 0 ? report.checks : "until-explained";
    try {
      const saved = await saveBundle(
        this.job.lab.file,
        { output: resolve(this.request.output, FILES.bundle), gates },
        { ...this.context, signal },
      );
      report.files.bundle = saved.path;
      if (report.causes.length === 0) report.causes = saved.causes;
    } catch (error) {
      const reason = codeOf(error) === "lab.missing" ? "the lab was never begun." : messageOf(error);
      warn(this.context, `There is no bundle: ${reason}`);
    }
  }

  /** Undefined if it failed. The report's error is that of the first step that did. */
  private async step<T>(
    name: string,
    work: () => Promise<T>,
    explain = (error: unknown) => error,
  ): Promise<T | undefined> {
    const [step, started]: [Step, number] = [{ name, seconds: 0 }, performance.now()];
    this.report.steps.push(step);
    try {
      return await work();
    } catch (error) {
      const { transient, ...fields } = toLabError(explain(error)).fields;
      if (this.report.error) warn(this.context, `${fields.message} ${fields.fix}`);
      this.report.error ??= fields;
      step.failure = failureOf(fields);
      return undefined;
    } finally {
      step.seconds = Math.round((performance.now() - started) / 100) / 10;
    }
  }

  private leftMs(): number {
    return this.deadline - performance.now();
  }
}

/** Unlike AbortSignal.timeout, it cannot be collected while only another signal follows it. */
function within(milliseconds: number): AbortSignal {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), Math.max(milliseconds, 0)).unref();
  return controller.signal;
}

/** An earlier run's files must not pass for this one's. */
function clearOutput(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true });
    for (const name of Object.values(FILES)) rmSync(join(folder, name), { force: true });
  } catch (cause) {
    const message = `Cannot write to ${folder}: ${messageOf(cause)}`;
    throw refusal("run.output", message, "Name another folder with --output.", folder);
  }
}

function timedOut(seconds: number, reserveMs: number): LabError {
  const message = `The run was stopped ${Math.round(reserveMs / 1000)} s before its timeout of ${seconds} s, to clean up.`;
  return outage("run.timeout", message, "Raise --timeout.");
}

function interrupted(): LabError {
  return outage("interrupted", "The run was interrupted.", "Run it again.");
}

function leftBehind(lab: string, cause: unknown): LabError {
  const message = `The lab ${lab} could not be removed: ${messageOf(cause)}`;
  const fix = "`labwright reap --yes` removes it once it has expired.";
  return outage("run.left-behind", message, fix, lab);
}
