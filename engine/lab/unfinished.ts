// Halfway through a reset or a restore, the nodes are of different times. Starting or repairing them would mix those.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { outage } from "../contracts/error.js";
import { writePrivate } from "../workstation/private-file.js";
import { home } from "./home.js";

/** `command` is the verb and its arguments. */
export function markUnfinished(lab: string, command: string): void {
  writePrivate(home.unfinished(lab), command);
}

export function markFinished(lab: string): void {
  rmSync(home.unfinished(lab), { force: true });
}

/** `carriesOn` is the start of the commands that the caller can finish. */
export function refuseWhileUnfinished(lab: string, carriesOn?: string): void {
  if (!existsSync(home.unfinished(lab))) return;
  const command = readFileSync(home.unfinished(lab), "utf8");
  if (carriesOn && command.startsWith(carriesOn)) return;
  throw outage(
    "lab.unfinished",
    `\`labwright ${command}\` has not finished, so the nodes of ${lab} may not agree.`,
    `Wait for it, or run it again. To go on with the lab as it is, delete ${home.unfinished(lab)}.`,
    lab,
  );
}
