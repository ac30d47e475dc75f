import { setTimeout as sleep } from "node:timers/promises";

/** Tries until `attempt` returns something truthy. A throw counts as a miss, and is the cause if time runs out. */
export async function until(what, attempt, { seconds = 180, signal } = {}) {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    let cause;
    try {
      const result = await attempt();
      if (result) return result;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`Waited ${seconds} s for ${what}.`, { cause });
    await sleep(500, undefined, { signal });
  }
}
