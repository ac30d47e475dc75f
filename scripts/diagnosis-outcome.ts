import type { Diagnosis } from "../engine/doctor/judge.js";
import { formatDiagnosis } from "../engine/report/causes.js";
import type { Outcome, Run } from "./verb.js";

export function diagnosisOutcome(diagnosis: Diagnosis, failure: number, whenWell: string, run: Run): Outcome {
  const [first] = diagnosis.causes;
  const last = first ? `\`labwright explain ${first.id}\` says more.` : whenWell;
  return {
    json: { ...diagnosis, timings: run.timings() },
    text: `${formatDiagnosis(diagnosis, process.stdout)}\n\n${last}`,
    exitCode: diagnosis.ok ? 0 : failure,
  };
}
