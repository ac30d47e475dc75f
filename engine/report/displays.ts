import { formatElapsed, type Paint } from "./text.js";

export interface RunningTask {
  title: string;
  startedAt: number;
  progress: string;
}

/** How running tasks are shown. It reads them from a map that the reporter keeps up to date. */
export interface Display {
  started(task: RunningTask): void;
  /** Writes a line that stays. */
  print(line: string): void;
  /** Called often, while any task runs. */
  refresh(): void;
  close(): void;
}

type Running = ReadonlyMap<string, RunningTask>;

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const LOG_PROGRESS_EVERY_MS = 5000;
// Line wrap is off while tasks are drawn: a wrapped line would throw off the count of rows to erase.
const [WRAP_OFF, WRAP_ON] = ["\x1b[?7l", "\x1b[?7h"];

/** For a terminal: running tasks are redrawn in place, below the lines that stay. */
export function liveDisplay(stream: NodeJS.WriteStream, running: Running, paint: Paint): Display {
  let rowsDrawn = 0;

  function rowFor({ title, startedAt, progress }: RunningTask): string {
    const elapsed = performance.now() - startedAt;
    const head = `${SPINNER.charAt(Math.floor(elapsed / 100) % SPINNER.length)} ${title} (${formatElapsed(elapsed)})`;
    const row = clip(progress ? `${head}  ${progress}` : head, (stream.columns || 80) - 1);
    return row.slice(0, head.length) + paint("dim", row.slice(head.length));
  }

  function currentRows(): string[] {
    const room = Math.max((stream.rows || 24) - 2, 1);
    const rows = [...running.values()].slice(0, room).map(rowFor);
    return running.size > room ? [...rows, `  and ${running.size - room} more`] : rows;
  }

  function draw(permanent: string, rows: string[]): void {
    const erase = rowsDrawn ? `\x1b[${rowsDrawn}F\x1b[J` : "";
    const text = erase + permanent + (rows.length ? `${WRAP_OFF}${rows.join("\n")}\n${WRAP_ON}` : "");
    if (text) stream.write(text);
    rowsDrawn = rows.length;
  }

  return {
    started: () => draw("", currentRows()),
    print: (line) => draw(`${line}\n`, currentRows()),
    refresh: () => draw("", currentRows()),
    close: () => draw("", []),
  };
}

/** For a file or a pipe: no control codes, and progress only when it has changed, every few seconds at most. */
export function logDisplay(stream: NodeJS.WriteStream, running: Running): Display {
  const logged = new WeakMap<RunningTask, { at: number; progress: string }>();
  const print = (line: string): void => void stream.write(`${line}\n`);

  function logProgress(task: RunningTask): void {
    const now = performance.now();
    const last = logged.get(task) ?? { at: task.startedAt, progress: "" };
    if (task.progress === last.progress || now - last.at < LOG_PROGRESS_EVERY_MS) return;
    logged.set(task, { at: now, progress: task.progress });
    print(`  ${task.title} (${formatElapsed(now - task.startedAt)}): ${task.progress}`);
  }

  return {
    started: (task) => print(`> ${task.title}`),
    print,
    refresh: () => running.forEach(logProgress),
    close: () => {},
  };
}

function clip(text: string, width: number): string {
  const characters = [...text];
  return characters.length > width ? `${characters.slice(0, width - 1).join("")}…` : text;
}
