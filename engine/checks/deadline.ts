/** Ends when the time is up or `signal` aborts, even if `work` ignores the signal that it is handed. */
export async function withDeadline<T>(
  limit: { seconds: number; signal?: AbortSignal; overrun: string },
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  limit.signal?.throwIfAborted();
  const clock = new AbortController();
  const signal = AbortSignal.any(limit.signal ? [limit.signal, clock.signal] : [clock.signal]);
  const timer = setTimeout(
    () => clock.abort(new Error(`${limit.overrun} in ${limit.seconds} s`)),
    limit.seconds * 1000,
  );
  try {
    return await unlessAborted(work(signal), signal);
  } finally {
    clearTimeout(timer);
  }
}

/** Stops waiting for `work`, which carries on. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const stop = (): void => reject(signal.reason as Error);
    if (signal.aborted) stop();
    signal.addEventListener("abort", stop);
    void work.then(resolve, reject).finally(() => signal.removeEventListener("abort", stop));
  });
}
