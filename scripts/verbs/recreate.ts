import type { Command } from "commander";
import { confirmation, YES_OPTION, type YesOption } from "../confirm.js";
import { upOutcome } from "../up-outcome.js";
import { defineVerb, perform, type CommonOptions } from "../verb.js";

export function register(program: Command): void {
  defineVerb(program, "recreate", "destroy the lab and bring it up again, with the same names, addresses and versions")
    .option(...YES_OPTION)
    .action((options: CommonOptions & YesOption) =>
      perform(options, async (run) => {
        const { recreate } = await import("../../stacks/up.js");
        return upOutcome(options, run, (context) => recreate(options.file, confirmation(options, run.signal), context));
      }),
    );
}
