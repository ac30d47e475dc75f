import type { LabEvent, Task } from "../contracts/events.js";
import { liveDisplay, logDisplay, type RunningTask } from "./displays.js";
import { formatElapsed, isTerminal, oneLine, painterFor, printable } from "./text.js";

export interface Reporter {
  listen(this: void, event: LabEvent): void;
  /** Clears what is drawn in place. Call it before anything else writes to the terminal. */
  close(this: void): void;
}

const REFRESH_MS = 100;

/** Shows tasks, their progress and warnings. Results and errors are left to the verb. */
export function createReporter(stream: NodeJS.WriteStream): Reporter {
  // Several resources can meet one cause.
  const warned = new Set<string>();
  const paint = painterFor(stream);
  const running = new Map<string, RunningTask>();
  const display = isTerminal(stream) ? liveDisplay(stream, running, paint) : logDisplay(stream, running);
  const ticker = setInterval(() => display.refresh(), REFRESH_MS).unref();
  let lastNote = "";
  // A reader that goes away, as `head` does, must not end the work halfway.
  stream.on("error", () => {});

  function start(task: Task): void {
    const entry = { title: oneLine(task.title), startedAt: performance.now(), progress: "" };
    running.set(task.title, entry);
    display.started(entry);
  }

  function end(task: Task, failed: boolean): void {
    const entry = running.get(task.title);
    if (!entry) return;
    running.delete(task.title);
    const elapsed = paint("dim", `(${formatElapsed(performance.now() - entry.startedAt)})`);
    const outcome = failed ? `${paint("red", "✗")} ${entry.title} failed` : `${paint("green", "✓")} ${entry.title}`;
    display.print(`${outcome} ${elapsed}`);
  }

  function observe(task: Task | undefined, text: string): void {
    const entry = task && running.get(task.title);
    if (entry) entry.progress = text;
    else if (!task && text !== lastNote) display.print(`  ${(lastNote = text)}`);
  }

  return {
    listen(event) {
      if (event.type === "task" && event.state === "started") start(event.task);
      else if (event.type === "task") end(event.task, event.state === "failed");
      else if (event.type === "progress") observe(event.task, oneLine(event.text));
      else if (event.type === "warning" && !warned.has(event.text)) {
        warned.add(event.text);
        display.print(`${paint("yellow", "Warning:")} ${printable(event.text)}`);
      }
    },
    close() {
      clearInterval(ticker);
      running.clear();
      display.close();
    },
  };
}
