// Windows refuses to move, replace or delete what any program has open, and a virus scanner opens each new file.
// The `atomically` package does this too, but it ends the process at Ctrl-C, before a verb can wind up.
import { attempt } from "es-toolkit";
import { renameSync, rmSync, writeFileSync } from "node:fs";
import { rename } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf } from "../contracts/error.js";

const PAUSE_MS = 50;
// A scanner takes long over a large program. Nothing else runs during a synchronous wait, so that one is short.
const TRIES = { async: 600, sync: 60 };

/** The options of `rm` that remove a path with all below it, if it is there. */
export const WHOLE_TREE = { recursive: true, force: true, maxRetries: 10 };

export function isBusy(error: unknown): boolean {
  return process.platform === "win32" && ["EPERM", "EACCES", "EBUSY"].includes(codeOf(error) ?? "");
}

export async function moveIntoPlace(draft: string, path: string): Promise<void> {
  for (let left = TRIES.async; ; left--) {
    try {
      return await rename(draft, path);
    } catch (error) {
      if (left === 0 || !isBusy(error)) throw error;
      await sleep(PAUSE_MS);
    }
  }
}

/** The file appears whole or not at all. `prepare` gets the draft while it is empty. */
export function writeWhole(
  path: string,
  content: string | Buffer,
  mode?: number,
  prepare?: (draft: string) => void,
): void {
  const draft = `${path}.${process.pid}`;
  try {
    writeFileSync(draft, "", { mode });
    prepare?.(draft);
    writeFileSync(draft, content, { flush: true });
    moveIntoPlaceSync(draft, path);
  } catch (error) {
    attempt(() => rmSync(draft));
    throw error;
  }
}

function moveIntoPlaceSync(draft: string, path: string): void {
  for (let left = TRIES.sync; ; left--) {
    try {
      return renameSync(draft, path);
    } catch (error) {
      if (left === 0 || !isBusy(error)) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PAUSE_MS);
    }
  }
}
