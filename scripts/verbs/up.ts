import type { Command } from "commander";
import { confirmation, YES_OPTION, type YesOption } from "../confirm.js";
import { upOutcome } from "../up-outcome.js";
import { defineVerb, perform, type CommonOptions } from "../verb.js";

export function register(program: Command): void {
  defineVerb(program, "up", "create or repair the lab, and prove it healthy")
    .option(...YES_OPTION)
    .action((options: CommonOptions & YesOption) =>
      perform(options, async (run) => {
        const { up } = await import("../../stacks/up.js");
        return upOutcome(options, run, (context) => up(options.file, confirmation(options, run.signal), context));
      }),
    );
}
