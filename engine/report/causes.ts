import type { CauseReport } from "../contracts/cause.js";
import { listOf } from "../contracts/phrases.js";
import type { Diagnosis } from "../doctor/judge.js";
import type { Change } from "../doctor/tracing/index.js";
import { formatChecks, formatFix } from "./format.js";
import { oneLine, painterFor, type Output } from "./text.js";

const MOST_CHANGES = 10;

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
export function formatDiagnosis(diagnosis: Omit<Diagnosis, "ok">, stream: Output): string {
  const { checks, causes, changes = [], differences = [], workloads = [] } = diagnosis;
  const paint = painterFor(stream);
  const asides = checks.filter(
    ({ id, status }) => status === "warn" || (status === "blocked" && /^(doctor|preflight)\./.test(id)),
  );
  const listing = (title: string, all: Change[]): string => {
    const lines = all
      .slice(0, MOST_CHANGES)
      .map(({ nodes, summary }) => `  ${oneLine(nodes.length > 0 ? `${listOf(nodes)}: ${summary}` : summary)}`);
    const rest = all.length > MOST_CHANGES ? [`  and ${all.length - MOST_CHANGES} more, which --json lists`] : [];
    return all.length > 0 ? [paint("bold", title), ...lines, ...rest].join("\n") : "";
  };
  const applications = workloads.flatMap(({ namespace, object, summary, fix }) => [
    `  ${oneLine(`${object} in ${namespace}: ${summary}`)}`,
    formatFix(fix, "    ", paint),
  ]);
  return [
    formatChecks(causes.length === 0 ? checks : asides, stream),
    formatCauses(causes, stream),
    listing("Changed since the lab was healthy:", changes),
    listing("Differences between the nodes:", differences),
    applications.length > 0 ? [paint("bold", "Your applications:"), ...applications].join("\n") : "",
  ]
    .filter(Boolean)
    .join("\n\n");
}
