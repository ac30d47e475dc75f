import { uniq } from "es-toolkit";
import type { Diagnosis } from "./judge.js";
import { LabError, type LabErrorFields } from "../contracts/error.js";
import type { Context } from "../contracts/events.js";

/**
 * Tells the diagnosis to whoever listens, and returns the error to fail with. Its message holds the causes too, since
 * Pulumi shows nothing else.
 */
export function failWith(
  { checks, causes }: Diagnosis,
  failure: Pick<LabErrorFields, "category" | "code" | "message">,
  context: Context,
): LabError {
  context.emit({ type: "diagnosis", checks, causes });
  const told = causes.flatMap(({ id, summary, evidence }) => [
    `Cause: ${summary} [${id}]`,
    ...evidence.map((line) => `  ${line}`),
  ]);
  return new LabError({
    category: failure.category,
    code: failure.code,
    subject: uniq(causes.flatMap(({ nodes }) => nodes)).join(", ") || undefined,
    message: [failure.message, ...told].join("\n"),
    fix: uniq(causes.map(({ fix }) => fix)).join("\n"),
  });
}
