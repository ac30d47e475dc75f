import type { CauseReport } from "./cause.js";
import type { CheckResult } from "./check.js";
import type { LabErrorFields } from "./error.js";

export type Phase =
  | "setup"
  | "machines"
  | "baseline"
  | "preflight"
  | "install"
  | "gates"
  | "addons"
  | "diagnosis"
  | "repair"
  | "power"
  | "checkpoint"
  | "upkeep"
  | "seats"
  | "queue"
  | "command"
  | "destroy";

/** A piece of long work. Its title is unique among the tasks that run at the same time. */
export interface Task {
  phase: Phase;
  title: string;
}

export type LabEvent =
  | { type: "task"; task: Task; state: "started" | "done" | "failed" }
  /** The latest observation. Each replaces the one before. */
  | { type: "progress"; task?: Task; text: string }
  | { type: "warning"; text: string }
  | { type: "checks"; results: CheckResult[] }
  | { type: "diagnosis"; checks: CheckResult[]; causes: CauseReport[] }
  | { type: "error"; error: LabErrorFields };

/** What every operation is handed: a way to be stopped, and a way to be heard. */
export interface Context {
  signal: AbortSignal;
  emit(event: LabEvent): void;
}

export function progress(context: Context, text: string): void {
  context.emit({ type: "progress", text });
}

export function warn(context: Context, text: string): void {
  context.emit({ type: "warning", text });
}

/** For work of which only the warnings are to be heard. */
export function quietly(context: Context, signal = context.signal): Context {
  return { signal, emit: (event) => event.type === "warning" && context.emit(event) };
}

/** Reports the start and end of `work`, and files its progress under the task. */
export async function runTask<T>(context: Context, task: Task, work: (context: Context) => Promise<T>): Promise<T> {
  const inner: Context = {
    signal: context.signal,
    emit: (event) => context.emit(event.type === "progress" ? { task, ...event } : event),
  };
  context.emit({ type: "task", task, state: "started" });
  try {
    const result = await work(inner);
    context.emit({ type: "task", task, state: "done" });
    return result;
  } catch (error) {
    context.emit({ type: "task", task, state: "failed" });
    throw error;
  }
}
