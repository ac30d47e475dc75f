import stringWidth from "string-width";
import type { CheckResult } from "../contracts/check.js";
import type { LabErrorFields, Problem } from "../contracts/error.js";
import { type Colour, oneLine, type Output, type Paint, painterFor, printable } from "./text.js";

// No function here ends its text with a line feed.

const STATUS_COLOURS: Record<CheckResult["status"], Colour> = {
  pass: "green",
  warn: "yellow",
  fail: "red",
  blocked: "dim",
  skipped: "dim",
};

/** Left-aligned columns, two spaces apart. */
export function formatTable(rows: string[][]): string {
  const cells = rows.map((row) => row.map(oneLine));
  const columns = Math.max(0, ...cells.map((row) => row.length));
  const widths = Array.from({ length: columns }, (_, column) => widest(cells.map((row) => row[column] ?? "")));
  const align = (row: string[]): string =>
    row.map((cell, column) => cell + " ".repeat((widths[column] ?? 0) - stringWidth(cell))).join("  ");
  return cells.map((row) => align(row).trimEnd()).join("\n");
}

export function formatChecks(results: CheckResult[], stream: Output): string {
  const paint = painterFor(stream);
  const statusWidth = widest(results.map(({ status }) => status));
  const idWidth = widest(results.map(({ id }) => id));
  const margin = " ".repeat(statusWidth + idWidth + 4);
  return results
    .flatMap(({ id, status, summary, fix }) => [
      `${paint(STATUS_COLOURS[status], status.padEnd(statusWidth))}  ${id.padEnd(idWidth)}  ${oneLine(summary)}`,
      ...(fix ? [formatFix(fix, margin, paint)] : []),
    ])
    .join("\n");
}

export function formatError(fields: LabErrorFields, stream: Output): string {
  const paint = painterFor(stream);
  return [
    `${paint("red", "Error:")} ${hang(fields.message, "  ")} ${paint("dim", `[${oneLine(fields.code)}]`)}`,
    ...(fields.problems ?? []).map((problem) => formatProblem(problem, paint)),
    formatFix(fields.fix, "", paint),
  ].join("\n");
}

function formatProblem({ file, line, column, path, message, fix }: Problem, paint: Paint): string {
  const position = [file, line, column].filter((part) => part !== undefined).join(":");
  const where = [position, path].filter(Boolean).map((part) => `${oneLine(part)}: `);
  return `  ${paint("bold", where.join(""))}${hang(message, "    ")}\n${formatFix(fix, "    ", paint)}`;
}

export function formatFix(fix: string, margin: string, paint: Paint): string {
  return `${margin}${paint("bold", "Fix:")} ${hang(fix, `${margin}     `)}`;
}

/** Indents every line but the first. */
function hang(text: string, margin: string): string {
  return printable(text).trimEnd().replaceAll("\n", `\n${margin}`);
}

function widest(texts: string[]): number {
  return Math.max(0, ...texts.map((text) => stringWidth(text)));
}
