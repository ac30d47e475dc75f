import type { Context } from "../../engine/contracts/events.js";
import type { Grade } from "../../engine/lessons/grades.js";
import type { Lesson } from "../../engine/lessons/lesson.js";
import { reportOf } from "../../engine/lessons/progress.js";
import { printable } from "../../engine/report/text.js";
import { fileOf, type Classroom } from "../class/classroom.js";
import { eachSeat } from "../class/each-seat.js";
import { grade, noteSolvedSteps } from "./grade.js";
import { currentLesson } from "./session.js";
import { startLesson, type Start } from "./start.js";

export async function startOnSeat(file: string, lesson: Lesson, manner: Start, context: Context): Promise<string> {
  const printed = await startLesson(file, lesson, manner, context);
  await noteSolvedSteps(file, context);
  return printed;
}

/** A seat that cannot be checked keeps what it had. The exit code is that of the first such. */
export async function gradeClass(
  room: Classroom,
  folder: string | undefined,
  context: Context,
): Promise<{ grades: Grade[]; exitCode: number }> {
  const results = await eachSeat(room, "Grade", context, (file, context) => grade(file, folder, context));
  const grades: Grade[] = [];
  for (const [at, { label, error }] of results.entries()) {
    const seat = room.seats[at];
    const taken = seat && (await currentLesson(fileOf(room, seat), folder).catch(() => undefined));
    const problem = error && { code: error.code, message: printable(error.message), fix: error.fields.fix };
    grades.push({ ...label, ...(taken && reportOf(taken.lesson, taken.progress)), error: problem });
  }
  return { grades, exitCode: results.find(({ error }) => error)?.error?.exitCode ?? 0 };
}
