import { posix } from "node:path";
import { groupBy, uniq } from "es-toolkit";
import type { CheckResult } from "../../contracts/check.js";
import { messageOf } from "../../contracts/error.js";
import { count, listOf } from "../../contracts/phrases.js";
import { isFailure, type Failure } from "../../kubernetes/observation.js";
import { CAUSES } from "../causes/index.js";
import type { Difference, Inspection } from "../inspection/inspection.js";
import type { Diagnosis } from "../judge.js";
import { trace } from "./trace.js";

export interface Change {
  nodes: string[];
  summary: string;
}

const ID = "doctor.changes";
const MOST_IN_A_FOLDER = 5;

/** An inspection that was not seen is only a warning, since the rest stands without it. */
export function withInspection(
  diagnosis: Diagnosis,
  unexplained: CheckResult[],
  inspection: Inspection | Failure,
): Diagnosis {
  const withCheck = (check: Omit<CheckResult, "id">): CheckResult[] => {
    const firstGate = diagnosis.checks.findLastIndex(({ id }) => id.startsWith("doctor.")) + 1;
    return diagnosis.checks.toSpliced(firstGate, 0, { id: ID, ...check });
  };
  const without = (why: string): Diagnosis => ({
    ...diagnosis,
    checks: withCheck({ status: "warn", nodes: [], summary: `Could not see what has changed: ${why}` }),
  });
  if (isFailure(inspection)) return without(inspection.error);
  try {
    const isSlowness = ({ id }: { id: string }): boolean => CAUSES.some((cause) => cause.id === id && cause.isSlowness);
    const { causes, ranked } = trace(diagnosis.causes, unexplained, inspection, isSlowness);
    const [changes, differences] = ["record", "peers"].map((source) =>
      listed(ranked.filter((one) => one.source === source)),
    );
    const own = causes.filter(({ id }) => CAUSES.some((cause) => cause.id === id && cause.area === "changes"));
    const summary = listOf(
      own.map(({ id, summary }) => `${summary} [${id}]`),
      "; ",
    );
    const check: Omit<CheckResult, "id"> =
      own.length > 0
        ? {
            status: "fail",
            nodes: uniq(own.flatMap(({ nodes }) => nodes)),
            summary,
            fix: uniq(own.map(({ fix }) => fix)).join("\n"),
          }
        : harmless(inspection, changes!);
    const workloads = Array.isArray(inspection.workloads) ? inspection.workloads : undefined;
    return { ok: causes.length === 0, checks: withCheck(check), causes, changes, differences, workloads };
  } catch (error) {
    // A bundle can hold anything.
    return without(messageOf(error));
  }
}

function harmless({ warning, recordedAt }: Inspection, changes: Change[]): Omit<CheckResult, "id"> {
  if (warning)
    return {
      status: "warn",
      nodes: [],
      summary: warning,
      fix: "The next `labwright up` that passes its gates records it again.",
    };
  const summary = recordedAt
    ? `${count(changes.length, "change")} since the lab was last recorded`
    : "There is no record of this lab when it was healthy";
  return { status: recordedAt ? "pass" : "skipped", nodes: [], summary };
}

/** A package's many files make one line, unless their lines are known. */
function listed(differences: Difference[]): Change[] {
  const groups = groupBy(differences, ({ kind, name, how, nodes, summary, details }) =>
    kind === "file" && details.length === 0
      ? `${posix.dirname(name)} ${how} ${nodes.join()}`
      : `${summary} ${nodes.join()}`,
  );
  return Object.values(groups).flatMap((alike): Change[] => {
    const [{ name, how, nodes }] = alike as [Difference];
    if (alike.length <= MOST_IN_A_FOLDER) return alike.map(({ nodes, summary }) => ({ nodes, summary }));
    return [
      {
        nodes,
        summary: `${alike.length} files in ${posix.dirname(name)} are ${how}: ${listOf(alike.map((one) => posix.basename(one.name)))}`,
      },
    ];
  });
}
