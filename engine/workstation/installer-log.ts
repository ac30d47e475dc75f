import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { labFolder } from "./paths.js";

export interface InstallerLog {
  file: string;
  write(line: string): void;
}

/** In the lab's folder, for its owner alone. */
export function installerLog(lab: string, installer: string): InstallerLog {
  mkdirSync(labFolder(lab), { recursive: true, mode: 0o700 });
  const file = join(labFolder(lab), `${installer}.log`);
  return { file, write: (line) => appendFileSync(file, `${line}\n`, { mode: 0o600 }) };
}
