import type { Command } from "commander";
import { EXIT_CODES } from "../../engine/contracts/error.js";
import { diagnosisOutcome } from "../diagnosis-outcome.js";
import { defineVerb, perform, type CommonOptions } from "../verb.js";

export function register(program: Command): void {
  defineVerb(program, "preflight", "check that the installer can work on the nodes").action((options: CommonOptions) =>
    perform(options, async (run) => {
      const { findPatient } = await import("../../stacks/patient.js");
      const [patient, { preflight }] = await Promise.all([
        findPatient(options.file, run),
        import("../../engine/operations/preflight.js"),
      ]);
      return diagnosisOutcome(
        await preflight(patient, run),
        EXIT_CODES.preflight,
        "Nothing is in the installer's way.",
        run,
      );
    }),
  );
}
