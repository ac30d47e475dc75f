import { existsSync, readdirSync, readFileSync } from "node:fs";
import { parseDocument, type Document } from "yaml";
import { refusal } from "../../engine/contracts/error.js";
import { offerChoices } from "../../engine/spec/suggest.js";
import { packagePath } from "../../engine/workstation/paths.js";

export interface Preset {
  name: string;
  /** The comment on the lab file's first line. */
  summary: string;
  lab: Document;
  /** An example Pulumi stack file. */
  stack?: Document;
  /** Others that the lab file names, by their names. */
  files?: Record<string, string>;
  /** For the user, once it is written. */
  remark?: string;
}

export function listPresets(): Preset[] {
  return readdirSync(packagePath("stacks", "labs"))
    .flatMap((file) => /^([a-z][a-z0-9.-]*)\.yaml$/.exec(file)?.[1] ?? [])
    .sort()
    .map((name) => {
      const text = readFileSync(packagePath("stacks", "labs", `${name}.yaml`), "utf8");
      const stackFile = packagePath("stacks", "labs", `Pulumi.${name}.yaml`);
      const stack = existsSync(stackFile) ? parseDocument(readFileSync(stackFile, "utf8")) : undefined;
      return { name, summary: /^# (.*)/.exec(text)?.[1] ?? "", lab: parseDocument(text), stack };
    });
}

/** `others` are offered too, if there is none of that name. */
export function findPreset(name: string, others: string[] = []): Preset {
  const presets = listPresets();
  const preset = presets.find((candidate) => candidate.name === name);
  if (preset) return preset;
  const names = [...presets.map((candidate) => candidate.name), ...others];
  const message = `There is no preset "${name}".`;
  throw refusal("preset.unknown", message, offerChoices(name, names));
}
