/** Runs `work` with a signal that fires when the caller's does, or with `late()` as its reason once time is up. */
export async function withDeadline<T>(
  limit: { seconds: number; signal?: AbortSignal; late: () => Error },
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const clock = new AbortController();
  const timer = setTimeout(() => clock.abort(limit.late()), limit.seconds * 1000);
  const signal = AbortSignal.any(limit.signal ? [limit.signal, clock.signal] : [clock.signal]);
  try {
    signal.throwIfAborted();
    return await work(signal);
  } finally {
    clearTimeout(timer);
  }
}

/** Stops waiting when the signal fires. What arrives after that goes to `discard`. */
export function abortable<T>(work: Promise<T>, signal: AbortSignal, discard?: (late: T) => void): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => {
      reject(signal.reason as Error);
      work.then(discard).catch(ignore);
    };
    if (signal.aborted) return abort();
    signal.addEventListener("abort", abort, { once: true });
    void work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

/** For failures that reach the caller by another way, or that nobody is waiting for any more. */
export function ignore(): void {}
