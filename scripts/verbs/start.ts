import { upOutcome } from "../up-outcome.js";
import { type CommonOptions, defineVerb, type Run, Verb } from "../verb.js";

export function register(program: Verb): void {
  defineVerb(program, "start", "start the machines, set their clocks, and prove the lab healthy").perform(
    async (options: CommonOptions, run: Run) => {
      const { start } = await import("../../stacks/power.js");
      return upOutcome(options, run, (context) => start(options.file, context));
    },
  );
}
