import { defineVerb, Verb, type CommonOptions, type Run } from "../verb.js";

export function register(program: Verb): void {
  defineVerb(program, "kubectl", "run kubectl on the lab, and return its exit code")
    .argument("[args...]", "its arguments, after Labwright's own options")
    .perform(async (args: string[], options: CommonOptions, run: Run) => {
      const { kubectl } = await import("../../stacks/kubectl.js");
      const result = await kubectl(options.file, args, { capture: Boolean(options.json) }, run);
      return { json: { ok: result.exitCode === 0, ...result }, text: "", exitCode: result.exitCode };
    });
}
