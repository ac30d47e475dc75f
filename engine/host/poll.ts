import { setTimeout as sleep } from "node:timers/promises";

/**
 * Tries at least once, until the answer is truthy or the time is up. Returns the last answer. The caller stretches the
 * time, by whatever it waits for.
 */
export async function poll<T>(
  { seconds, everyMs, signal }: { seconds: number; everyMs: number; signal: AbortSignal },
  attempt: () => T | Promise<T>,
): Promise<T> {
  const until = performance.now() + seconds * 1000;
  for (;;) {
    const answer = await attempt();
    if (answer || performance.now() >= until) return answer;
    await sleep(everyMs, undefined, { signal });
  }
}
