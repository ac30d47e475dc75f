import { Option } from "commander";
import { confirmation, YES_OPTION, type YesOption } from "../confirm.js";
import { parseLabName } from "../options.js";
import { type CommonOptions, defineVerb, type Run, Verb } from "../verb.js";

export function register(program: Verb): void {
  const byName = new Option("--name <name>", "the lab to remove, where its file is gone, renamed or invalid");
  defineVerb(program, "destroy", "remove the lab, and nothing that is not the lab's")
    .addOption(byName.argParser(parseLabName).conflicts("file"))
    .option(...YES_OPTION)
    .perform(async (options: CommonOptions & YesOption & { name?: string }, run: Run) => {
      const { destroy, destroyNamed } = await import("../../stacks/destroy.js");
      const confirm = confirmation(options, run.signal);
      const { name, existed } = await (options.name === undefined
        ? destroy(options.file, confirm, run)
        : destroyNamed(options.name, confirm, run));
      const text = existed
        ? `The lab ${name} is gone.`
        : `The lab ${name} is not up, so there is nothing to destroy. \`labwright list\` shows those that are.`;
      return { json: { name, existed, timings: run.timings() }, text };
    });
}
