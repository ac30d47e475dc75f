import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { labFolder } from "../workstation/paths.js";
import { makePrivateFolder } from "../workstation/private-file.js";

export interface InstallerLog {
  file: string;
  write(line: string): void;
}

/** In the lab's folder, for its owner alone. */
export function installerLog(lab: string, installer: string): InstallerLog {
  makePrivateFolder(labFolder(lab));
  const file = join(labFolder(lab), `${installer}.log`);
  return { file, write: (line) => appendFileSync(file, `${line}\n`, { mode: 0o600 }) };
}
