import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { LabError, messageOf, refusal } from "../engine/contracts/error.js";
import { writePrivate } from "../engine/workstation/private-file.js";

export interface OutputOptions {
  output?: string;
  force?: boolean;
}

/** For its owner alone, and never over another file unasked. */
export function writeOutput(file: string, text: string, { force }: OutputOptions): void {
  if (!force && existsSync(file)) {
    const fix = "Name another place with -o FILE, or overwrite with --force.";
    throw refusal("output.exists", `${file} already exists.`, fix);
  }
  try {
    writePrivate(file, text);
  } catch (cause) {
    const message = `Cannot write ${file}: ${messageOf(cause)}`;
    const fix = "Name a place that you can write to with -o FILE.";
    throw new LabError({ category: "input", code: "output.unwritable", message, fix }, { cause });
  }
}

/** For results, which replace the last ones. */
export function saveReport(path: string, content: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  } catch (error) {
    const message = `Cannot write ${path}: ${messageOf(error)}`;
    throw refusal("file.unwritable", message, "Name another file, or close the program that has it open.", path);
  }
}
