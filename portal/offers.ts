// The lessons and faults that can be chosen. A page names a lesson by its place in this list, and never by a path.
import { basename, dirname, relative } from "node:path";
import { EXERCISES } from "../engine/doctor/exercises/index.js";
import { findLessons, isOurs, OWN_LESSONS } from "../engine/lessons/format/find.js";
import { readLesson } from "../engine/lessons/format/read.js";
import { pagesOf, type Lesson } from "../engine/lessons/lesson.js";
import type { Offers } from "./api.js";
import type { Portal } from "./portal.js";
import { Refusal } from "./refusal.js";

function foldersOf({ lessonFolder }: Portal): Map<string, string> {
  const roots = Object.entries({ ...(lessonFolder && { yours: lessonFolder }), ours: OWN_LESSONS });
  return new Map(
    roots.flatMap(([kind, given]) => {
      const { root, folders } = findLessons(given);
      return folders.map((folder) => [`${kind}/${relative(root, folder).replaceAll("\\", "/")}`, folder] as const);
    }),
  );
}

export function offeredLesson(portal: Portal, id = ""): Promise<Lesson> {
  const folder = foldersOf(portal).get(id);
  if (!folder) throw new Refusal(404, "There is no such lesson.");
  return readLesson(folder);
}

/** A lesson that has a mistake is listed too, so that starting it tells why. */
export async function offersOf(portal: Portal): Promise<Offers> {
  const lessons = [...foldersOf(portal)].map(async ([id, folder]) => {
    const lesson = await readLesson(folder).catch(() => undefined);
    const scripts = lesson ? [...new Set(pagesOf(lesson).flatMap(({ background }) => background?.path ?? []))] : [];
    const { title = basename(folder), description = "It has a mistake." } = lesson ?? {};
    return {
      id,
      course: basename(dirname(lesson?.folder ?? folder)),
      title,
      description,
      scripts,
      isOurs: Boolean(lesson && isOurs(lesson)),
    };
  });
  return {
    lessons: await Promise.all(lessons),
    faults: EXERCISES.map(({ id, does }) => ({ id, does })),
    isNoSandbox: ["local", "existing"].includes(portal.site.plan.target.kind),
  };
}
