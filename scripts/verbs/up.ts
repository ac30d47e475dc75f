import { confirmation, YES_OPTION, type YesOption } from "../confirm.js";
import { upOutcome } from "../up-outcome.js";
import { type CommonOptions, defineVerb, type Run, Verb } from "../verb.js";

export function register(program: Verb): void {
  defineVerb(program, "up", "create or repair the lab, and prove it healthy")
    .option(...YES_OPTION)
    .perform(async (options: CommonOptions & YesOption, run: Run) => {
      const { up } = await import("../../stacks/up.js");
      return upOutcome(options, run, (context) => up(options.file, confirmation(options, run.signal), context));
    });
}
