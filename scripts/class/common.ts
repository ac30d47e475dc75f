import type { SeatLabel } from "../../engine/class/seat.js";
import type { LabError } from "../../engine/contracts/error.js";
import { formatTable } from "../../engine/report/format.js";
import { printable } from "../../engine/report/text.js";
import { redactedJson } from "../../engine/workstation/secrets.js";
import type { Choice, Classroom } from "../../stacks/class/classroom.js";
import type { SeatResult, SeatWork } from "../../stacks/class/each-seat.js";
import type { YesOption } from "../confirm.js";
import { parseCount } from "../options.js";
import { type CommonOptions, defineVerb, type Outcome, type Run, Verb } from "../verb.js";

export type ClassOptions = CommonOptions & Choice & YesOption;

export function defineClassVerb(parent: Verb, nameAndArguments: string, description: string): Verb {
  return defineVerb(parent, nameAndArguments, description)
    .option("--only <seats>", "some of the seats: numbers, ranges, names or addresses, such as 1,3-5")
    .option(
      "--parallel <count>",
      "how many seats are worked on at once: by default 10, and fewer on local",
      parseCount,
    );
}

export async function roomFor(options: ClassOptions): Promise<Classroom> {
  return (await import("../../stacks/class/classroom.js")).openClass(options);
}

/** What one seat has to say, in both forms. */
export interface SeatOutcome {
  json?: object;
  text: string;
  exitCode?: number;
}

/** Does the same on each seat. */
export async function onEachSeat(
  room: Classroom,
  verb: string,
  run: Run,
  work: SeatWork<SeatOutcome>,
): Promise<Outcome> {
  const { eachSeat } = await import("../../stacks/class/each-seat.js");
  return classOutcome(room.name, await eachSeat(room, verb, run, work), (outcome) => outcome);
}

/** The exit code is that of the first seat that failed. */
export function classOutcome<T>(
  name: string,
  results: SeatResult<T>[],
  describe: (value: T, label: SeatLabel) => SeatOutcome,
): Outcome {
  const seats = results.map((result) => ({
    label: result.label,
    ...(result.error ? failureOf(result.error) : describe(result.value, result.label)),
  }));
  const exitCode = seats.find((seat) => seat.exitCode)?.exitCode ?? 0;
  const table = formatTable(seats.map(({ label, text }) => [`${label.seat}`, label.owner ?? "spare", text]));
  const failures = results.flatMap(({ label, error }) => {
    if (!error) return [];
    const { message, fix, problems = [] } = error.fields;
    return printable(
      [`Seat ${label.seat}: ${message}`, ...problems.map((problem) => problem.message), `Fix: ${fix}`].join("\n"),
    ).replaceAll("\n", "\n  ");
  });
  return {
    json: {
      ok: exitCode === 0,
      name,
      seats: seats.map(({ label, json, exitCode }) => ({ ...label, ok: !exitCode, ...json })),
    },
    text: [table, ...failures].join("\n\n"),
    exitCode,
  };
}

function failureOf({ fields: { category, transient, ...error }, exitCode }: LabError): SeatOutcome {
  return { json: { error: JSON.parse(redactedJson(error)) as object }, text: `failed [${error.code}]`, exitCode };
}
