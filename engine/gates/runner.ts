import { setMaxListeners } from "node:events";
import { delay } from "es-toolkit/promise";
import type { Check, CheckResult, Verdict } from "../contracts/check.js";
import { LabError, messageOf } from "../contracts/error.js";
import { type Context, progress, warn } from "../contracts/events.js";
import { listOf } from "../contracts/phrases.js";
import { type Paced, stretch } from "../host/pace.js";
import { ProgressClock, type Wait } from "../host/progress-clock.js";
import { inTime } from "../kubernetes/deadline.js";
import { holdsUnseen } from "../kubernetes/observation.js";
import { redact } from "../workstation/secrets.js";
import { fail } from "./verdicts.js";

export interface RunRequest<World> {
  /** Each comes after the checks that it needs. */
  checks: Check<World>[];
  world: World;
  /** How long failing checks are tried again. With 0 seconds, only while they settle. */
  wait: Wait;
  watcher?: Watcher;
  /** The slowest of the nodes, whose pace the deadlines follow. */
  peer?: Paced;
  /** IDs, or their first part, that the user has turned off. */
  skip: string[];
  /** Told of every try. Unless it `isFinal`, the check is tried again. */
  onTry?: (result: CheckResult, isFinal: boolean) => void;
}

/** Takes one look at what the checks wait for. It is called again and again while they do, so it sets its own pace. */
export type Watcher = (run: Waiting, signal: AbortSignal) => Promise<void>;

export interface Waiting {
  clock: ProgressClock;
  /** What is under way, to be shown in place of the checks' last observations. */
  show(phrases: string[]): void;
  /** These checks cannot come right, so their next failure is final. */
  giveUp(ids: string[], reason: string): void;
}

interface Outcome {
  result: CheckResult;
  at: number;
  /** The failed checks that keep this one's dependants from running. */
  blockers: string[];
}

const TRY_SECONDS = 60;
const PAUSE = { firstMs: 250, longestMs: 1000, growth: 1.15 };
const STALE_AFTER_MS = 10_000;

export function isTurnedOff(id: string, skip: string[]): boolean {
  return skip.some((entry) => id === entry || id.startsWith(`${entry}.`));
}

/** Runs each check as soon as those that it needs have passed. Results come in the order of the checks. */
export async function runChecks<World>(request: RunRequest<World>, context: Context): Promise<CheckResult[]> {
  const ids = request.checks.map(({ id }) => id);
  for (const [index, { id, needs }] of request.checks.entries()) {
    const unknown = needs.find((need) => !ids.slice(0, index).includes(need));
    if (unknown) throw new Error(`The check ${id} needs ${unknown}, which does not come before it.`);
  }
  for (const entry of request.skip.filter((entry) => !ids.some((id) => isTurnedOff(id, [entry])))) {
    warn(context, `There is no check "${entry}" to skip. The checks are ${ids.join(", ")}.`);
  }
  return new Run(request, context).all();
}

class Run<World> {
  private readonly clock: ProgressClock;
  private readonly hopeless = new Map<string, string>();
  private underWay: string[] = [];
  private readonly signal: AbortSignal;
  /** The last observation of each check that is under way. */
  private readonly waiting = new Map<string, string | undefined>();

  constructor(
    private readonly request: RunRequest<World>,
    private readonly context: Context,
  ) {
    this.clock = new ProgressClock(request.wait);
    this.signal = AbortSignal.any([context.signal]);
    setMaxListeners(0, this.signal);
  }

  async all(): Promise<CheckResult[]> {
    const done = new AbortController();
    void this.watch(AbortSignal.any([this.signal, done.signal]));
    return this.runAll().finally(() => done.abort());
  }

  private async watch(signal: AbortSignal): Promise<void> {
    const { watcher, wait } = this.request;
    const run: Waiting = {
      clock: this.clock,
      show: (phrases) => {
        this.underWay = phrases.map(redact);
        this.showProgress();
      },
      giveUp: (ids, reason) => ids.forEach((id) => this.hopeless.set(id, reason)),
    };
    while (watcher && wait.seconds > 0 && !signal.aborted) {
      // A look that fails has seen no progress, and the checks say what is wrong.
      await watcher(run, signal).catch(() => run.show([]));
    }
  }

  private async runAll(): Promise<CheckResult[]> {
    const started = new Map<string, Promise<Outcome>>();
    const runs = this.request.checks.map(async (check) => {
      const outcome = this.after(
        check.needs.flatMap((need) => started.get(need) ?? []),
        check,
      );
      started.set(check.id, outcome);
      return { check, outcome: await outcome };
    });
    const finished = await Promise.all(runs);
    return Promise.all(finished.map(({ check, outcome }) => this.confirm(check, outcome)));
  }

  private async after(prerequisites: Promise<Outcome>[], check: Check<World>): Promise<Outcome> {
    const blockers = [...new Set((await Promise.all(prerequisites)).flatMap((outcome) => outcome.blockers))];
    const notRun = (status: CheckResult["status"], summary: string): Outcome => {
      return { result: { id: check.id, status, nodes: [], summary }, at: performance.now(), blockers };
    };
    if (isTurnedOff(check.id, this.request.skip)) return notRun("skipped", "Turned off in the lab's settings");
    if (blockers.length > 0) return notRun("blocked", `Blocked by ${blockers.join(", ")}`);
    const result = await this.poll(check);
    if (result.status !== "fail") this.clock.advance();
    return { result, at: performance.now(), blockers: result.status === "fail" ? [check.id] : [] };
  }

  /** What passed early in a long run may have broken since. */
  private async confirm(check: Check<World>, { result, at }: Outcome): Promise<CheckResult> {
    const passed = result.status === "pass" || result.status === "warn";
    return check.cheap && passed && performance.now() - at > STALE_AFTER_MS ? this.poll(check) : result;
  }

  private async poll(check: Check<World>): Promise<CheckResult> {
    const { hard, seconds } = this.request.wait;
    const settled =
      performance.now() + (check.settleSeconds ?? 0) * 1000 * (hard && seconds > 0 ? 1 : stretch(this.request.peer));
    this.waiting.set(check.id, undefined);
    this.showProgress();
    for (let pause = PAUSE.firstMs; ; pause = Math.min(pause * PAUSE.growth, PAUSE.longestMs)) {
      const { final, ...verdict } = await this.tryOnce(check);
      const reason = verdict.status === "fail" ? this.hopeless.get(check.id) : undefined;
      const summary = redact(reason ? `${reason}. ${verdict.summary}` : verdict.summary);
      const left = Math.max(this.clock.leftSeconds * 1000, settled - performance.now());
      const result = { id: check.id, ...verdict, summary };
      const isFinal = Boolean(verdict.status !== "fail" || final || reason || left < 1);
      this.request.onTry?.(result, isFinal);
      if (isFinal) {
        this.waiting.delete(check.id);
        this.showProgress();
        return result;
      }
      this.waiting.set(check.id, summary);
      this.showProgress();
      await delay(Math.min(pause, left), { signal: this.signal }).catch(() => this.signal.throwIfAborted());
    }
  }

  private async tryOnce(check: Check<World>): Promise<Verdict & Pick<CheckResult, "unseen">> {
    const limit = {
      seconds: TRY_SECONDS,
      peer: this.request.peer,
      signal: this.signal,
      overrun: "The check did not finish",
    };
    try {
      const observation = await inTime(limit, (signal) => check.observe(this.request.world, signal));
      const verdict = check.judge(observation);
      return verdict.status === "fail" && holdsUnseen(observation) ? { ...verdict, unseen: true } : verdict;
    } catch (error) {
      this.signal.throwIfAborted();
      const fix = error instanceof LabError ? error.fields.fix : "Check that the nodes are up, then try again.";
      return { ...fail([], messageOf(error), fix), unseen: true };
    }
  }

  private showProgress(): void {
    const phrases = [...this.waiting].map(([id, summary]) =>
      summary && this.underWay.length === 0 ? `${id} (${summary})` : id,
    );
    const detail = this.underWay.length > 0 ? `: ${listOf(this.underWay, "; ")}` : "";
    if (phrases.length > 0) progress(this.context, `waiting for ${phrases.join(", ")}${detail}`);
  }
}
