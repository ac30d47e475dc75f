import { patience } from "../../workstation/patience.js";

// What is timed takes a sound node well under a second.
const SLOW_SECONDS = 8;

/** Does once more what was timed. */
type Again = (signal: AbortSignal) => Promise<unknown>;

/** Notes what a node was slow to do, whether it finished or not. */
export class Stopwatch {
  readonly slow: Record<string, number> = {};
  readonly #doubts = new Map<string, Again>();

  note(what: string, seconds: number, again?: Again): void {
    if (seconds < SLOW_SECONDS * patience()) return;
    if (again && !(what in this.slow)) this.#doubts.set(what, again);
    this.slow[what] = Math.max(Math.round(seconds), this.slow[what] ?? 0);
  }

  async time<T>(what: string, work: Promise<T>, options: { start?: number; again?: Again } = {}): Promise<T> {
    const { start = performance.now() } = options;
    let again: Again | undefined;
    try {
      const result = await work;
      ({ again } = options);
      return result;
    } finally {
      this.note(what, (performance.now() - start) / 1000, again);
    }
  }

  /** All our questions at once can slow a small node that much. So what finished late is timed again, after them. */
  async confirm(signal: AbortSignal): Promise<void> {
    const doubts = [...this.#doubts];
    this.#doubts.clear();
    const tries = doubts.map(async ([what, again]) => {
      const late = AbortSignal.timeout(Math.ceil(SLOW_SECONDS * patience() * 1000));
      await again(AbortSignal.any([signal, late]));
      if (!late.aborted) Reflect.deleteProperty(this.slow, what);
    });
    await Promise.allSettled(tries);
  }
}
