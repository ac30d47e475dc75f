import { LabError, messageOf } from "../engine/contracts/error.js";
import { printable } from "../engine/report/text.js";
import type { Failure } from "./api.js";

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly fix?: string,
  ) {
    super(message);
  }
}

export function failureOf(error: unknown): Failure {
  if (!(error instanceof LabError))
    return { message: printable(messageOf(error)), fix: error instanceof Refusal ? error.fix : undefined };
  const problems = (error.fields.problems ?? []).map(({ file, line, message }) => `${file}:${line}: ${message}`);
  return { message: printable([error.message, ...problems].join("\n")), fix: printable(error.fields.fix) };
}

export function statusOf(error: unknown): number {
  if (error instanceof LabError) return error.fields.category === "input" ? 400 : 502;
  // Ours, and those of Express.
  return (error as { status?: number }).status ?? 500;
}
