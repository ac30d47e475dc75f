import { confirmation, YES_OPTION, type YesOption } from "../confirm.js";
import { upOutcome } from "../up-outcome.js";
import { type CommonOptions, defineVerb, type Run, Verb } from "../verb.js";

export function register(program: Verb): void {
  defineVerb(program, "reset", "take the whole lab back to a checkpoint, and prove it healthy")
    .argument("[name]", "by default, the latest")
    .option(...YES_OPTION)
    .perform(async (name: string | undefined, options: CommonOptions & YesOption, run: Run) => {
      const { reset } = await import("../../stacks/reset.js");
      return upOutcome(options, run, async (context) => {
        const lab = await reset(options.file, name, confirmation(options, run.signal), context);
        return { ...lab, headline: `The lab ${lab.plan.name} is back at the checkpoint ${lab.checkpoint}.` };
      });
    });
}
