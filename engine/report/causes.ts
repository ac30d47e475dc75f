import type { CauseReport } from "../contracts/cause.js";
import type { CheckResult } from "../contracts/check.js";
import { formatChecks, formatFix } from "./format.js";
import { oneLine, type Output, painterFor } from "./text.js";

export function formatCauses(causes: CauseReport[], stream: Output): string {
  const paint = painterFor(stream);
  const block = ({ id, summary, evidence, consequences, fix }: CauseReport): string[] => [
    `${paint("red", "Cause:")} ${oneLine(summary)} ${paint("dim", `[${oneLine(id)}]`)}`,
    ...evidence.map((line) => `  ${paint("dim", "Seen:")} ${oneLine(line)}`),
    ...consequences.map(
      (one) => `  ${paint("dim", "Hence:")} ${oneLine(one.summary)} ${paint("dim", `[${oneLine(one.id)}]`)}`,
    ),
    formatFix(fix, "  ", paint),
  ];
  return causes.map((cause) => block(cause).join("\n")).join("\n\n");
}

/** With a cause at hand, the checks that passed or that it accounts for would only bury it. */
export function formatDiagnosis(
  { checks, causes }: { checks: CheckResult[]; causes: CauseReport[] },
  stream: Output,
): string {
  if (causes.length === 0) return formatChecks(checks, stream);
  const asides = checks.filter(
    ({ id, status }) => status === "warn" || (status === "blocked" && /^(doctor|preflight)\./.test(id)),
  );
  return [formatChecks(asides, stream), formatCauses(causes, stream)].filter(Boolean).join("\n\n");
}
