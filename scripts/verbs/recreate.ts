import { confirmation, YES_OPTION, type YesOption } from "../confirm.js";
import { upOutcome } from "../up-outcome.js";
import { type CommonOptions, defineVerb, type Run, Verb } from "../verb.js";

export function register(program: Verb): void {
  defineVerb(program, "recreate", "destroy the lab and bring it up again, with the same names, addresses and versions")
    .option(...YES_OPTION)
    .perform(async (options: CommonOptions & YesOption, run: Run) => {
      const { recreate } = await import("../../stacks/up.js");
      return upOutcome(options, run, (context) => recreate(options.file, confirmation(options, run.signal), context));
    });
}
