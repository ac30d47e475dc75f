// Halfway through a reset or a restore, the nodes are of different times. Starting or repairing them would mix those.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { LabError } from "../contracts/error.js";
import { labFolder } from "../workstation/paths.js";
import { writePrivate } from "../workstation/private-file.js";

/** `command` is the verb and its arguments. */
export function markUnfinished(lab: string, command: string): void {
  writePrivate(fileOf(lab), command);
}

export function markFinished(lab: string): void {
  rmSync(fileOf(lab), { force: true });
}

/** `carriesOn` is the start of the commands that the caller can finish. */
export function refuseWhileUnfinished(lab: string, carriesOn?: string): void {
  if (!existsSync(fileOf(lab))) return;
  const command = readFileSync(fileOf(lab), "utf8");
  if (carriesOn && command.startsWith(carriesOn)) return;
  throw new LabError({
    category: "infrastructure",
    code: "lab.unfinished",
    subject: lab,
    message: `\`labwright ${command}\` has not finished, so the nodes of ${lab} may not agree.`,
    fix: `Wait for it, or run it again. To go on with the lab as it is, delete ${fileOf(lab)}.`,
  });
}

function fileOf(lab: string): string {
  return join(labFolder(lab), "unfinished");
}
