import type { Command } from "commander";
import { defineVerb, perform, type CommonOptions } from "../verb.js";

export function register(program: Command): void {
  defineVerb(program, "kubectl", "run kubectl on the lab, and return its exit code")
    .argument("[args...]", "its arguments, after --")
    .action((args: string[], options: CommonOptions) =>
      perform(options, async (run) => {
        const { kubectl } = await import("../../stacks/kubectl.js");
        const result = await kubectl(options.file, args, { capture: Boolean(options.json) }, run);
        return { json: { ok: result.exitCode === 0, ...result }, text: "", exitCode: result.exitCode };
      }),
    );
}
