// A student's way through a lesson.
import { refusal } from "../../engine/contracts/error.js";
import type { Context } from "../../engine/contracts/events.js";
import { checkStep, type Verdict } from "../../engine/lessons/checks.js";
import { changeStep, progressOf } from "../../engine/lessons/progress.js";
import { endFault, openPages, type Manner } from "./open.js";
import { currentLesson, inSession, type Session } from "./session.js";

/** A pass is kept, whatever becomes of the lab. */
export async function checkCurrent(file: string, manner: Manner, context: Context): Promise<Verdict> {
  const { lesson, progress } = await currentLesson(file);
  return inSession(file, lesson, context, async (session) => {
    await openPages(session, manner, context);
    return checkAndKeep(session, Math.min(progress.step, lesson.steps.length), context);
  });
}

/** Stays where the step is not solved, unless it `skips`. Once it has moved, `output` is that of the next page's scripts. */
export async function nextStep(file: string, manner: Manner & { skips?: boolean }, context: Context): Promise<Verdict> {
  const { lesson, progress } = await currentLesson(file);
  return inSession(file, lesson, context, async (session) => {
    await openPages(session, manner, context);
    const step = lesson.steps[progress.step - 1];
    if (!step) return { passed: true, output: "" };
    const hasPassed = Boolean(progress.steps[progress.step - 1]?.passedAt);
    const verdict = hasPassed ? { passed: true, output: "" } : await checkAndKeep(session, progress.step, context);
    if (!verdict.passed && !manner.skips) return verdict;
    await endFault(session, step, false, context);
    (await import("./start.js")).moveTo(session, progress.step + 1);
    return { passed: true, output: await openPages(session, manner, context) };
  });
}

/** Takes the lab back to the latest step up to this one that has a checkpoint. */
export async function retryStep(
  file: string,
  manner: Manner,
  context: Context,
  confirmReset = manner.confirm,
): Promise<string> {
  const { lesson, progress } = await currentLesson(file);
  const checkpoint = progress.steps.findLast((step) => step.checkpoint)?.checkpoint;
  if (!checkpoint)
    throw refusal(
      "lesson.no-checkpoint",
      "No step so far has a checkpoint.",
      "`labwright reset` goes back to one of your own.",
    );
  await (await import("../reset.js")).reset(file, checkpoint, confirmReset, context);
  return inSession(file, lesson, context, (session) => openPages(session, manner, context));
}

export async function checkAndKeep(session: Session, number: number, context: Context): Promise<Verdict> {
  const { name, lesson } = session;
  const step = lesson.steps[number - 1];
  if (!step?.checks.length) return { passed: true, output: "" };
  const verdict = await checkStep(step, session, context);
  if (!verdict.passed) return verdict;
  const { passedAt = new Date().toISOString() } = progressOf(name, lesson.folder).steps[number - 1] ?? {};
  changeStep(name, lesson.folder, number, { passedAt });
  await endFault(session, step, true, context);
  return verdict;
}
