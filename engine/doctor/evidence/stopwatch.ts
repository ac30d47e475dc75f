import { patience } from "../../workstation/patience.js";

// What is timed takes a sound node well under a second.
const SLOW_SECONDS = 8;

/** Notes what a node was slow to do, whether it finished or not. */
export class Stopwatch {
  readonly slow: Record<string, number> = {};

  note(what: string, seconds: number): void {
    if (seconds >= SLOW_SECONDS * patience()) this.slow[what] = Math.max(Math.round(seconds), this.slow[what] ?? 0);
  }

  time<T>(what: string, work: Promise<T>, start = performance.now()): Promise<T> {
    return work.finally(() => this.note(what, (performance.now() - start) / 1000));
  }
}
