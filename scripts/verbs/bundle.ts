import { type CommonOptions, defineVerb, type Run, Verb } from "../verb.js";

export function register(program: Verb): void {
  defineVerb(program, "bundle", "save the doctor's evidence, without secrets")
    .option("-o, --output <file>", "where to write it; by default NAME-TIME.tar.gz")
    .perform(async (options: CommonOptions & { output?: string }, run: Run) => {
      const { saveBundle } = await import("../../stacks/bundle.js");
      const saved = await saveBundle(options.file, { output: options.output, gates: "to-the-end" }, run);
      const text = `Wrote ${saved.path}\nIt holds names, addresses and log lines, so read it before you share it. \`labwright doctor --from\` judges it.`;
      return { json: saved, text };
    });
}
