// A lab stays on the engine that it was made on, even if another one has been started since.
import { existsSync, readFileSync, rmSync } from "node:fs";
import type { LabLabels } from "../../../contracts/target.js";
import { home } from "../../../lab/home.js";
import { writePrivate } from "../../../workstation/private-file.js";

export function noteEngine(mark: LabLabels, address: string): void {
  writePrivate(noteOf(mark), address);
}

export function notedEngine(mark: LabLabels): string | undefined {
  return (existsSync(noteOf(mark)) && readFileSync(noteOf(mark), "utf8")) || undefined;
}

export function forgetEngine(mark: LabLabels): void {
  rmSync(noteOf(mark), { force: true });
}

function noteOf({ lab, labId }: LabLabels): string {
  return home.engine(lab, labId);
}
