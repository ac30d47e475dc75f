import { resolve } from "node:path";
import type { Command } from "commander";
import { runTask } from "../../engine/contracts/events.js";
import { formatDiagnosis } from "../../engine/report/causes.js";
import { defineVerb, perform, type CommonOptions } from "../verb.js";

export function register(program: Command): void {
  defineVerb(program, "bundle", "save the doctor's evidence, without secrets")
    .option("-o, --output <file>", "where to write it; by default NAME-TIME.tar.gz")
    .action((options: CommonOptions & { output?: string }) =>
      perform(options, async (run) => {
        const { findPatient } = await import("../../stacks/patient.js");
        const [patient, { examine }, { judge }, { writeBundle }] = await Promise.all([
          findPatient(options.file, run),
          import("../../engine/operations/diagnose.js"),
          import("../../engine/checks/diagnosis/judge.js"),
          import("../../engine/operations/bundle.js"),
        ]);
        const evidence = await runTask(run, { phase: "diagnosis", title: "Gather the evidence" }, (context) =>
          examine(patient, { purpose: "doctor", gates: "to-the-end" }, context),
        );
        const path = resolve(
          options.output ?? `${evidence.lab.name}-${evidence.takenAt.replace(/[-:]|\.\d+/g, "")}.tar.gz`,
        );
        const diagnosis = judge(evidence);
        await writeBundle(path, evidence, formatDiagnosis(diagnosis, { isTTY: false }));
        const text = `Wrote ${path}\nIt holds names, addresses and log lines, so read it before you share it. \`labwright doctor --from\` judges it.`;
        return { json: { path, causes: diagnosis.causes }, text };
      }),
    );
}
