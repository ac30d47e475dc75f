// The checks are the instructor's copy, and the record is in the instructor's home.
import type { Context } from "../../engine/contracts/events.js";
import { checkStep } from "../../engine/lessons/checks.js";
import type { Step } from "../../engine/lessons/lesson.js";
import { changeStep, progressOf } from "../../engine/lessons/progress.js";
import { currentLesson, inSession } from "./session.js";
import { checkAndKeep } from "./take.js";

/** Right after the start: finds the steps whose checks pass with no work done. */
export async function noteSolvedSteps(file: string, context: Context): Promise<void> {
  const { lesson, progress } = await currentLesson(file);
  const unknown = [...lesson.steps.entries()].filter(([at, step]) => {
    const { startsSolved, passedAt } = progress.steps[at] ?? {};
    return at >= progress.step - 1 && startsSolved === undefined && !passedAt && step.checks.length > 0 && !step.fault;
  });
  if (unknown.length === 0) return;
  await inSession(file, lesson, context, async (session) => {
    for (const [at, step] of unknown)
      changeStep(session.name, lesson.folder, at + 1, {
        startsSolved: (await checkStep(step, session, context)).passed,
      });
  });
}

/** Checks each open step for which a pass would show work. Without a folder, of the lesson that is being taken. */
export async function grade(file: string, folder: string | undefined, context: Context): Promise<void> {
  const { lesson } = await currentLesson(file, folder);
  await inSession(file, lesson, context, async (session) => {
    let isPreviousDone = false;
    for (const [at, step] of lesson.steps.entries()) {
      if (step.checks.length === 0) continue;
      const { opened, steps } = progressOf(session.name, lesson.folder);
      const { passedAt, wasGiven, startsSolved = true } = steps[at] ?? {};
      const isSetUp = at < opened;
      const showsWork: boolean = step.fault
        ? at + 1 === opened
        : !startsSolved || (isPreviousDone && (isSetUp || !hasScripts(step)));
      isPreviousDone =
        Boolean(passedAt ?? wasGiven) || (showsWork && (await checkAndKeep(session, at + 1, context)).passed);
    }
  });
}

function hasScripts({ background, foreground }: Step): boolean {
  return Boolean(background ?? foreground);
}
