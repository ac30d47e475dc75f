import { reportOf, type Report } from "../../engine/lessons/progress.js";
import { formatTable } from "../../engine/report/format.js";
import { oneLine } from "../../engine/report/text.js";
import { currentLesson } from "../../stacks/lessons/session.js";
import type { Outcome } from "../verb.js";

export async function currentReport(file: string, folder?: string): Promise<Report> {
  const { lesson, progress } = await currentLesson(file, folder);
  return reportOf(lesson, progress);
}

export async function statusOutcome(file: string): Promise<Outcome> {
  const report = await currentReport(file);
  const rows = report.steps.map(({ title, status }, at) => [
    `${at + 1 === report.step && !report.finished ? "›" : ""}`,
    `${at + 1}`,
    title,
    status,
  ]);
  const total = `${report.finished ? "Finished, with " : ""}${report.points} of ${report.maxPoints} points.`;
  return {
    json: { ...report, output: "" },
    text: [oneLine(report.lesson), formatTable(rows), total].filter(Boolean).join("\n\n"),
  };
}
