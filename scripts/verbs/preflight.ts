import { EXIT_CODES } from "../../engine/contracts/error.js";
import { diagnosisOutcome } from "../diagnosis-outcome.js";
import { type CommonOptions, defineVerb, type Run, Verb } from "../verb.js";

export function register(program: Verb): void {
  defineVerb(program, "preflight", "check that the installer can work on the nodes").perform(
    async (options: CommonOptions, run: Run) => {
      const { preflightLab } = await import("../../stacks/preflight.js");
      return diagnosisOutcome(
        await preflightLab(options.file, run),
        EXIT_CODES.preflight,
        "Nothing is in the installer's way.",
        run,
      );
    },
  );
}
