import type { Command } from "commander";
import { confirmation, YES_OPTION, type YesOption } from "../confirm.js";
import { defineVerb, perform, type CommonOptions } from "../verb.js";

export function register(program: Command): void {
  defineVerb(program, "destroy", "remove the lab, and nothing that is not the lab's")
    .option(...YES_OPTION)
    .action((options: CommonOptions & YesOption) =>
      perform(options, async (run) => {
        const { destroy } = await import("../../stacks/life-cycle.js");
        const { name, existed } = await destroy(options.file, confirmation(options, run.signal), run);
        const text = existed
          ? `The lab ${name} is gone.`
          : `The lab ${name} is not up, so there is nothing to destroy.`;
        return { json: { name, existed, timings: run.timings() }, text };
      }),
    );
}
