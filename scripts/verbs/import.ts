import { dirname, extname } from "node:path";
import { warn } from "../../engine/contracts/events.js";
import { quoteForUser } from "../../engine/workstation/user-shell.js";
import { type OutputOptions, writeOutput } from "../output-file.js";
import { type Run, Verb } from "../verb.js";

export function register(program: Verb): void {
  program
    .command("import")
    .description("turn a cluster.yml, Rancher's YAML or an inventory of OKD or RKE2 into a lab file")
    .argument("<file>", "the file to read, which is left as it is")
    .option("-o, --output <file>", "write the lab file there, and do not print it")
    .option("--force", "overwrite that file")
    .option("--name <name>", "the lab's name")
    .option("--os <system>", "what the nodes run")
    .option("--json", "print one JSON document, failures included")
    .perform(
      async (file: string, options: OutputOptions & { name?: string; os?: string; json?: boolean }, run: Run) => {
        const { importLab, loadImporters, renderLab } = await import("../../engine/import/index.js");
        const { output, name, os } = options;
        const request = { file, folder: output && dirname(output), name, os };
        const { lab, format, gaps, ...imported } = importLab(request, await loadImporters());
        const text = output && extname(output) === ".json" ? `${JSON.stringify(lab, null, 2)}\n` : renderLab(lab);
        if (output) writeOutput(output, text, options);
        const warnings = [...imported.warnings, ...gaps.map((gap) => `The lab file has a gap at ${gap}`)];
        for (const warning of warnings) warn(run, warning);
        const next = gaps.length > 0 ? "Fill its gaps. Next: labwright validate" : "Next: labwright preflight";
        return {
          json: { format, nodes: lab.nodes, warnings, complete: gaps.length === 0, lab: text },
          text: output ? `Wrote ${output}.\n${next} -f ${quoteForUser(output)}` : text,
        };
      },
    );
}
