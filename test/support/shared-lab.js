// One three-node lab for all the files of a group. The first brings it up, and the others reset it to its checkpoint.
import { existsSync, mkdtempSync, readdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { makeLab } from "./lab.js";

export const SHARED = { name: "ill" };

/** Vitest's global set-up. */
export default function setup(project) {
  const scratch = mkdtempSync(join(tmpdir(), "shared-lab-"));
  project.provide("sharedLab", scratch);
  return async () => {
    const isUsed = readdirSync(scratch).length > 0;
    const lab = await makeLab(SHARED, scratch);
    const { exitCode, all } = isUsed ? await lab.labwright(["destroy", "--yes"]) : {};
    lab.remove();
    if (exitCode) throw new Error(all);
  };
}

/** Returns the commands that make the lab fresh. */
export function freshening(scratch) {
  const saved = join(scratch, "saved");
  if (existsSync(saved)) return [["reset", "fresh", "--yes"]];
  writeFileSync(saved, "");
  return [["up"], ["checkpoint", "save", "fresh"]];
}
