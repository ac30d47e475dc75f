import { appendFileSync } from "node:fs";
import { makePrivateFolder } from "../workstation/private-file.js";
import { home } from "./home.js";

export interface InstallerLog {
  file: string;
  write(line: string): void;
}

/** In the lab's folder, for its owner alone. */
export function installerLog(lab: string, installer: string): InstallerLog {
  makePrivateFolder(home.lab(lab));
  const file = home.log(lab, installer);
  return { file, write: (line) => appendFileSync(file, `${line}\n`, { mode: 0o600 }) };
}
