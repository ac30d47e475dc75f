import { realpathSync } from "node:fs";
import type { Grade } from "../../engine/lessons/grades.js";
import { formatTable } from "../../engine/report/format.js";
import type { Classroom } from "../../stacks/class/classroom.js";
import type { Confirm } from "../../stacks/confirm.js";
import { confirmation, YES_OPTION } from "../confirm.js";
import { START_OPTIONS } from "../lesson/take.js";
import { saveReport } from "../output-file.js";
import { Verb, type Outcome, type Run } from "../verb.js";
import { defineClassVerb, onEachSeat, roomFor, type ClassOptions, type SeatOutcome } from "./common.js";

const SIGNS = { passed: "✓", open: "·", unchecked: "-" };

export function register(parent: Verb): void {
  const lesson = parent.command("lesson").description("a lesson for each seat");

  defineClassVerb(lesson, "start <path>", "begin a lesson on each seat. One that has begun it keeps its place")
    .option(...START_OPTIONS.step)
    .option(...START_OPTIONS.restart)
    .option(YES_OPTION[0], "agree to the lesson's scripts")
    .perform(async (path: string, options: ClassOptions & { step?: number; restart?: boolean }, run: Run) => {
      const [chosen, room] = [await (await import("../lesson/offer.js")).lessonAt(path), await quickRoom(options)];
      const { startOnSeat } = await import("../../stacks/lessons/class.js");
      const manner = { ...options, confirm: askingEachOnce(confirmation(options, run.signal)) };
      return onEachSeat(room, "Start on", run, async (file, context) => {
        await startOnSeat(file, chosen, manner, context);
        return placeOf(file);
      });
    });

  defineClassVerb(lesson, "next", "check each seat's step, and set up the next where it is solved")
    .option("--skip", "move on even where it is not")
    .option(YES_OPTION[0], "agree to the lesson's scripts")
    .perform(async (options: ClassOptions & { skip?: boolean }, run: Run) => {
      const { nextStep } = await import("../../stacks/lessons/take.js");
      const manner = { skips: options.skip, confirm: askingEachOnce(confirmation(options, run.signal)) };
      return onEachSeat(await quickRoom(options), "Move on", run, async (file, context) => {
        await nextStep(file, manner, context);
        return placeOf(file);
      });
    });

  defineClassVerb(parent, "grade", "run the lesson's checks on each seat, and show the steps that it has passed")
    .argument("[path]", "an earlier lesson; by default the one that each seat is taking")
    .option("--csv <file>", "also write the grades for a spreadsheet")
    .perform(async (path: string | undefined, options: ClassOptions & { csv?: string }, run: Run) => {
      const room = await quickRoom(options);
      const folder = path && realpathSync((await import("../../engine/lessons/format/find.js")).findLesson(path));
      const { grades, exitCode } = await (await import("../../stacks/lessons/class.js")).gradeClass(room, folder, run);
      if (options.csv) saveReport(options.csv, (await import("../../engine/lessons/grades.js")).gradesAsCsv(grades));
      return gradesOutcome(room, grades, exitCode);
    });
}

/** No cluster is started, so even a small machine works on many seats at once. */
function quickRoom(options: ClassOptions): Promise<Classroom> {
  return roomFor({ ...options, parallel: options.parallel ?? 10 });
}

/** One answer for all seats, and one question at a time. */
function askingEachOnce(confirm: Confirm): Confirm {
  const answers = new Map<string, Promise<void>>();
  return (question) => {
    const answer = answers.get(question) ?? Promise.allSettled(answers.values()).then(() => confirm(question));
    answers.set(question, answer);
    return answer;
  };
}

async function placeOf(file: string): Promise<SeatOutcome> {
  const report = await (await import("../lesson/status.js")).currentReport(file);
  return { json: report, text: report.finished ? "finished" : `at step ${report.step} of ${report.steps.length}` };
}

function gradesOutcome({ name }: Classroom, grades: Grade[], exitCode: number): Outcome {
  const rows = grades.map(({ seat, owner, lesson, points, maxPoints, steps = [], error }) => [
    ...[`${seat}`, owner ?? "spare", lesson ?? "", lesson ? `${points}/${maxPoints}` : ""],
    steps.map(({ status }) => SIGNS[status]).join(" "),
    error?.message ?? "",
  ]);
  const seats = grades.map((grade) => ({ ...grade, ok: !grade.error }));
  const text = formatTable([["SEAT", "NAME", "LESSON", "POINTS", "STEPS", ""], ...rows]);
  return { json: { ok: exitCode === 0, name, seats }, text, exitCode };
}
