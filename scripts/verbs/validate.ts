import type { Command } from "commander";
import { warn } from "../../engine/contracts/events.js";
import { type CommonOptions, defineVerb, perform } from "../verb.js";

export function register(program: Command): void {
  defineVerb(program, "validate", "check the lab file, without the network").action((options: CommonOptions) =>
    perform(options, async (run) => {
      const { planFromFile } = await import("../../engine/lab/load.js");
      const { name, warnings } = planFromFile(options.file);
      for (const warning of warnings) warn(run, warning);
      return { json: { name, warnings }, text: `${options.file} is valid.` };
    }),
  );
}
