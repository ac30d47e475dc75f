import { refusal } from "../../engine/contracts/error.js";
import { warn } from "../../engine/contracts/events.js";
import { type OutputOptions, writeOutput } from "../output-file.js";
import { type CommonOptions, defineVerb, type Run, Verb } from "../verb.js";

export function register(program: Verb): void {
  defineVerb(program, "export", "write the lab as a plain cluster.yml or inventory")
    .option("-o, --output <file>", "write it there, and do not print it")
    .option("--force", "overwrite that file")
    .option("--with-secrets", "with -o: write secrets out, since rke reads no reference")
    .perform(async (options: CommonOptions & OutputOptions & { withSecrets?: boolean }, run: Run) => {
      const { output } = options;
      if (options.withSecrets && !output) {
        const message = "Secrets are never printed.";
        throw refusal("usage", message, "Name a file with -o FILE.");
      }
      const { exportLab } = await import("../../engine/import/export.js");
      const { format, text, warnings } = await exportLab(options.file, options);
      for (const warning of warnings) warn(run, warning);
      if (!output) return { json: { format, warnings, text }, text };
      writeOutput(output, text, options);
      return { json: { format, warnings, path: output }, text: `Wrote ${output}.` };
    });
}
