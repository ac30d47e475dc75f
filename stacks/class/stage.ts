// What a seat's `up` is doing, for the portal, which is another process.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { attempt } from "es-toolkit/util";
import type { Context } from "../../engine/contracts/events.js";
import { home } from "../../engine/lab/home.js";
import { writePrivate } from "../../engine/workstation/private-file.js";
import { isAlive } from "../../engine/workstation/processes.js";

export function noteStage(lab: string, text: string): void {
  writePrivate(home.stage(lab), JSON.stringify({ pid: process.pid, text }));
}

export async function withStages<T>(lab: string, context: Context, work: (context: Context) => Promise<T>): Promise<T> {
  const emit: Context["emit"] = (event) => {
    if (event.type === "task" && event.state === "started") noteStage(lab, event.task.title);
    context.emit(event);
  };
  noteStage(lab, "Starting");
  try {
    return await work({ signal: context.signal, emit });
  } finally {
    rmSync(home.stage(lab), { force: true });
  }
}

export function stageOf(lab: string): string | undefined {
  if (!existsSync(home.stage(lab))) return undefined;
  const [, noted] = attempt(() => JSON.parse(readFileSync(home.stage(lab), "utf8")) as { pid: number; text: string });
  return noted && isAlive(noted.pid) ? noted.text : undefined;
}
