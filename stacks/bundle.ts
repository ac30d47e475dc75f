import { resolve } from "node:path";
import type { CauseReport } from "../engine/contracts/cause.js";
import { runTask, type Context } from "../engine/contracts/events.js";
import { writeBundle } from "../engine/doctor/bundle.js";
import { examine, type Examination } from "../engine/doctor/diagnose.js";
import { diagnosisOf } from "../engine/doctor/judge.js";
import { formatDiagnosis } from "../engine/report/causes.js";
import { findLab } from "./find-lab.js";

export async function saveBundle(
  file: string,
  { output, gates }: { output?: string; gates: Examination["gates"] },
  context: Context,
): Promise<{ path: string; causes: CauseReport[] }> {
  const lab = await findLab(file, context);
  const evidence = await runTask(context, { phase: "diagnosis", title: "Gather the evidence" }, (context) =>
    examine(lab, { purpose: "doctor", gates, thorough: true }, context),
  );
  const path = resolve(output ?? `${evidence.lab.name}-${evidence.takenAt.replace(/[-:]|\.\d+/g, "")}.tar.gz`);
  const diagnosis = await diagnosisOf(evidence);
  await writeBundle(path, evidence, formatDiagnosis(diagnosis, { isTTY: false }));
  return { path, causes: diagnosis.causes };
}
