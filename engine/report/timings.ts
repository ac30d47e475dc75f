import type { LabEvent } from "../contracts/events.js";

export interface Timings {
  listen(this: void, event: LabEvent): void;
  /** Wall time by phase. A phase runs while any of its tasks does, so tasks that overlap count once. */
  seconds(this: void): Record<string, number>;
}

interface Stopwatch {
  running: Set<string>;
  since: number;
  total: number;
}

export function createTimings(): Timings {
  const phases = new Map<string, Stopwatch>();
  const read = ({ running, since, total }: Stopwatch, now: number): number => total + (running.size ? now - since : 0);

  return {
    listen(event) {
      if (event.type !== "task") return;
      const now = performance.now();
      const before = phases.get(event.task.phase) ?? { running: new Set(), since: now, total: 0 };
      phases.set(event.task.phase, { running: before.running, since: now, total: read(before, now) });
      if (event.state === "started") before.running.add(event.task.title);
      else before.running.delete(event.task.title);
    },
    seconds() {
      const now = performance.now();
      return Object.fromEntries([...phases].map(([phase, watch]) => [phase, Math.round(read(watch, now) / 100) / 10]));
    },
  };
}
