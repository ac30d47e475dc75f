import { basename, relative, resolve } from "node:path";
import { EXIT_CODES, LabError, type Problem } from "../../engine/contracts/error.js";
import { count } from "../../engine/contracts/phrases.js";
import { findLessons } from "../../engine/lessons/format/find.js";
import { readLesson } from "../../engine/lessons/format/read.js";
import { formatError, formatTable } from "../../engine/report/format.js";
import { oneLine } from "../../engine/report/text.js";
import { invalid } from "../../engine/spec/findings.js";
import type { Outcome } from "../verb.js";

interface Entry {
  path: string;
  title: string | null;
  steps: number;
  checks: number;
  warnings: string[];
  problems?: Problem[];
}

/** One lesson's mistakes do not hide the others. */
export async function validate(given: string): Promise<Outcome> {
  const { root, folders, warnings } = findLessons(given);
  const lessons: Entry[] = [];
  for (const folder of folders) {
    const path = relative(root, folder).replaceAll("\\", "/") || basename(resolve(folder));
    try {
      const { title, steps, warnings } = await readLesson(folder);
      lessons.push({
        path,
        title,
        steps: steps.length,
        checks: steps.filter(({ checks }) => checks.length > 0).length,
        warnings,
      });
    } catch (error) {
      if (!(error instanceof LabError)) throw error;
      lessons.push({ path, title: null, steps: 0, checks: 0, warnings: [], problems: error.fields.problems });
    }
  }
  const problems = lessons.flatMap((lesson) => lesson.problems ?? []);
  const failure = problems.length > 0 ? invalid(given, problems, "lesson.invalid").fields : undefined;
  const rows = lessons.map(({ path, title, steps, checks }) =>
    title ? [path, `${steps}`, `${checks}`, title] : [path, "", "", "has a mistake"],
  );
  const all = [
    ...warnings,
    ...lessons.flatMap(({ path, warnings }) => warnings.map((warning) => `${path}/${warning}`)),
  ];
  const text = [
    formatTable([["LESSON", "STEPS", "CHECKED", "TITLE"], ...rows]),
    all.map((warning) => `Warning: ${oneLine(warning)}`).join("\n"),
    failure ? formatError(failure, process.stdout) : `${count(lessons.length, "lesson")}, with no mistake.`,
  ];
  const error = failure && { code: failure.code, message: failure.message, fix: failure.fix, problems };
  return {
    json: { ok: !failure, lessons, warnings, error },
    text: text.filter(Boolean).join("\n\n"),
    exitCode: failure && EXIT_CODES.input,
  };
}
