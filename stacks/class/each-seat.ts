import pLimit from "p-limit";
import type { Seat } from "../../engine/class/record.js";
import type { SeatLabel } from "../../engine/class/seat.js";
import { toLabError, type LabError } from "../../engine/contracts/error.js";
import { progress, runTask, type Context } from "../../engine/contracts/events.js";
import type { Confirm } from "../confirm.js";
import { fileOf, labelOf, type Classroom } from "./classroom.js";

export type SeatResult<T> = { label: SeatLabel } & ({ value: T; error?: undefined } | { error: LabError });

/** `file` stands for the seat's lab file. */
export type SeatWork<T> = (file: string, context: Context, seat: Seat) => Promise<T>;

/** A few at a time, each as one task. A failure is a result, and stops no other seat. */
export async function eachSeat<T>(
  room: Classroom,
  verb: string,
  context: Context,
  work: SeatWork<T>,
): Promise<SeatResult<T>[]> {
  // Pulumi's SDK listens to the process for each program that it runs.
  process.setMaxListeners(Math.max(process.getMaxListeners(), room.parallel + 10));
  const results = await pLimit(room.parallel).map(room.seats, async (seat): Promise<SeatResult<T>> => {
    const label = labelOf(room, seat);
    try {
      context.signal.throwIfAborted();
      const task = { phase: "seats", title: `${verb} ${label.lab}` } as const;
      return {
        label,
        value: await runTask(context, task, (context) => work(fileOf(room, seat), asOneLine(context), seat)),
      };
    } catch (error) {
      return { label, error: toLabError(error) };
    }
  });
  context.signal.throwIfAborted();
  return results;
}

/** Asks about the first seat that loses something, and takes the answer for all. */
export function askingOnce(confirm: Confirm): Confirm {
  let answer: Promise<void> | undefined;
  return (consequence) =>
    (answer ??= confirm(`${consequence} Your answer holds for every seat that this command changes.`));
}

/** The seat's own tasks become the progress of one. */
export function asOneLine(context: Context): Context {
  return {
    signal: AbortSignal.any([context.signal]),
    emit(event) {
      if (event.type === "warning") context.emit(event);
      else if (event.type === "task" && event.state === "started") progress(context, event.task.title);
      else if (event.type === "progress") progress(context, [event.task?.title, event.text].filter(Boolean).join(": "));
    },
  };
}
