import { existsSync } from "node:fs";
import { refusal } from "../../engine/contracts/error.js";
import type { Context } from "../../engine/contracts/events.js";
import { withFleet } from "../../engine/lab/fleet.js";
import { planFromFile } from "../../engine/lab/load.js";
import type { Stage } from "../../engine/lessons/checks.js";
import { readLesson } from "../../engine/lessons/format/read.js";
import type { Lesson } from "../../engine/lessons/lesson.js";
import { progressOf, type Progress } from "../../engine/lessons/progress.js";
import { runningLab } from "../running-lab.js";

/** A lesson on a lab, with connections to its nodes. */
export interface Session extends Stage {
  file: string;
  /** The lab's. */
  name: string;
  lesson: Lesson;
}

/** Needs no running lab. Without a folder, the lesson that is being taken. */
export async function currentLesson(file: string, folder?: string): Promise<{ lesson: Lesson; progress: Progress }> {
  const progress = progressOf(planFromFile(file).name, folder);
  if (!existsSync(progress.folder))
    throw refusal(
      "lesson.missing",
      `The lesson's folder ${progress.folder} is gone.`,
      "Put it back, or start another lesson.",
    );
  const lesson = await readLesson(progress.folder);
  if (lesson.steps.length === progress.steps.length) return { lesson, progress };
  const message = `"${lesson.title}" had ${progress.steps.length} steps when it was started, and now has ${lesson.steps.length}.`;
  throw refusal("lesson.changed", message, "Run `labwright lesson start` with --restart.");
}

export async function inSession<T>(
  file: string,
  lesson: Lesson,
  context: Context,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const lab = await runningLab(file, context);
  return withFleet(lab, (fleet) => work({ file, name: lab.plan.name, lesson, lab, fleet }));
}
