import { warn } from "../../engine/contracts/events.js";
import { type CommonOptions, defineVerb, type Run, Verb } from "../verb.js";

export function register(program: Verb): void {
  defineVerb(program, "validate", "check the lab file, without the network").perform(
    async (options: CommonOptions, run: Run) => {
      const { planFromFile } = await import("../../engine/lab/load.js");
      const { name, warnings } = planFromFile(options.file);
      for (const warning of warnings) warn(run, warning);
      return { json: { name, warnings }, text: `${options.file} is valid.` };
    },
  );
}
