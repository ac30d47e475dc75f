import type { Command } from "commander";
import { EXIT_CODES } from "../../engine/contracts/error.js";
import { diagnosisOutcome } from "../diagnosis-outcome.js";
import { defineVerb, perform, type CommonOptions } from "../verb.js";

export function register(program: Command): void {
  defineVerb(program, "preflight", "check that the installer can work on the nodes").action((options: CommonOptions) =>
    perform(options, async (run) => {
      const { preflightLab } = await import("../../stacks/preflight.js");
      return diagnosisOutcome(
        await preflightLab(options.file, run),
        EXIT_CODES.preflight,
        "Nothing is in the installer's way.",
        run,
      );
    }),
  );
}
