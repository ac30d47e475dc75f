import type { Command } from "commander";
import { formatTable } from "../../engine/report/format.js";
import { type CommonOptions, defineVerb, type Outcome, perform } from "../verb.js";

interface Options extends CommonOptions {
  list?: boolean;
  name?: string;
  pulumi?: boolean;
  force?: boolean;
}

export function register(program: Command): void {
  defineVerb(program, "init [preset]", "write a lab file from a preset, by default local")
    .option("--list", "list the presets, and write nothing")
    .option("--name <name>", "the lab's name")
    .option("--pulumi", "also write a Pulumi project beside the lab file")
    .option("--force", "overwrite files that exist")
    .action((preset: string | undefined, options: Options) =>
      perform(options, () => (options.list ? list() : init(preset, options))),
    );
}

async function list(): Promise<Outcome> {
  const { listPresets } = await import("../init/presets.js");
  const presets = listPresets().map(({ name, summary }) => ({ name, summary }));
  return { json: { presets }, text: formatTable(presets.map(({ name, summary }) => [name, summary])) };
}

async function init(preset: string | undefined, options: Options): Promise<Outcome> {
  const { writeLab } = await import("../init/write-lab.js");
  const written = writeLab({ ...options, preset });
  return { json: written, text: `Wrote ${written.files.join(", ")}.\nCheck the settings. Next: ${written.next}` };
}
