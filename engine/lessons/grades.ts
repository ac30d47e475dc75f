import type { SeatLabel } from "../class/seat.js";
import { toCsv } from "../report/csv.js";
import type { Report } from "./progress.js";

/** `error` says why it could not be checked now. It then has what it had before. */
export type Grade = SeatLabel & Partial<Report> & { error?: { code: string; message: string; fix: string } };

/** A row for each seat and a column for each step. */
export function gradesAsCsv(grades: Grade[]): string {
  const lessons = new Set(grades.flatMap(({ lesson }) => lesson ?? []));
  const longest = grades.reduce<Report["steps"]>(
    (most, { steps = [] }) => (steps.length > most.length ? steps : most),
    [],
  );
  const headings = longest.map(({ title }, at) => (lessons.size > 1 ? `${at + 1}` : `${at + 1}. ${title}`));
  return toCsv([
    ["seat", "lab", "name", "email", "lesson", "points", "of", "hints", "problem", ...headings],
    ...grades.map(({ seat, lab, owner, email, lesson, points, maxPoints, steps = [], error }) => [
      ...[seat, lab, owner, email, lesson, points, maxPoints],
      steps.reduce((sum, { hints }) => sum + hints, 0),
      error?.message,
      ...longest.map((_, at) => steps[at]?.status),
    ]),
  ]);
}
