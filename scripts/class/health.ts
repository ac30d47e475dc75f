import { troubleOf, type SeatHealth } from "../../engine/class/seat.js";
import { EXIT_CODES } from "../../engine/contracts/error.js";
import { progress } from "../../engine/contracts/events.js";
import { formatCauses } from "../../engine/report/causes.js";
import { formatTable } from "../../engine/report/format.js";
import { redactedJson } from "../../engine/workstation/secrets.js";
import type { Listening } from "../../stacks/class/board.js";
import type { Classroom } from "../../stacks/class/classroom.js";
import type { Round } from "../../stacks/class/health.js";
import { parseDeadline, parsePort, parseSeconds } from "../options.js";
import { saveReport } from "../output-file.js";
import { Verb, type Outcome, type Run } from "../verb.js";
import { defineClassVerb, roomFor, type ClassOptions } from "./common.js";

export function register(parent: Verb): void {
  defineClassVerb(parent, "check", "run each seat's gates, and name the cause where one fails")
    .option("--timeout <time>", "keep trying for this long", parseSeconds)
    .option("--csv <file>", "also write the results for a spreadsheet")
    .perform(async (options: ClassOptions & { timeout?: number; csv?: string }, run: Run) => {
      const room = await roomFor(options);
      const seats = await healthOf(room, { timeoutSeconds: options.timeout ?? 0 }, run);
      if (options.csv) saveReport(options.csv, (await import("../../engine/class/results.js")).resultsAsCsv(seats));
      return healthOutcome(room, seats);
    });

  defineClassVerb(parent, "doctor", "look for faults in each seat, also where the gates pass").perform(
    async (options: ClassOptions, run: Run) => {
      const room = await roomFor(options);
      return healthOutcome(room, await healthOf(room, "doctor", run));
    },
  );

  defineClassVerb(parent, "board", "serve one page with every seat, its owner and its gates")
    .option("--host <address>", "where to listen", "127.0.0.1")
    .option("--port <port>", "0 takes a free one", parsePort, 8420)
    .option("--interval <time>", "the pause between two rounds of checks", parseDeadline, 30)
    .option("--save <file>", "check once, and write the page to a file instead")
    .perform(async (options: ClassOptions & Listening & { interval: number; save?: string }, run: Run) => {
      const room = await roomFor(options);
      if (options.save) return saveBoard(room, options.save, run);
      const { runBoard } = await import("../../stacks/class/board.js");
      await runBoard(options, (url) => progress(run, `The board is at ${url} until you press Ctrl-C.`), run);
      return { json: { name: room.name }, text: "" };
    });
}

async function healthOf(room: Classroom, by: Round["by"], run: Run): Promise<SeatHealth[]> {
  return (await import("../../stacks/class/health.js")).classHealth(room, { by }, run);
}

async function saveBoard(room: Classroom, path: string, run: Run): Promise<Outcome> {
  const { renderBoard } = await import("../../engine/class/board-page.js");
  saveReport(path, renderBoard({ name: room.name, seats: await healthOf(room, { timeoutSeconds: 0 }, run) }));
  return { json: { name: room.name, path }, text: `Wrote ${path}` };
}

function healthOutcome({ name }: Classroom, seats: SeatHealth[]): Outcome {
  const ok = seats.every(({ state }) => state === "healthy");
  const rows = seats.map((health) => [
    `${health.seat}`,
    health.owner ?? "spare",
    health.state,
    troubleOf(health)?.text ?? "",
  ]);
  const causes = seats
    .filter(({ causes }) => causes.length > 0)
    .map(({ seat, causes }) => `Seat ${seat}\n${formatCauses(causes, process.stdout)}`);
  const shown = seats.map((health) => ({
    ...(JSON.parse(redactedJson(health)) as object),
    ok: health.state === "healthy",
  }));
  return {
    json: { ok, name, seats: shown },
    text: [formatTable(rows), ...causes].join("\n\n"),
    exitCode: ok ? 0 : EXIT_CODES.gate,
  };
}
