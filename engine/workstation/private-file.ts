import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { writeWhole } from "./busy-files.js";
import { closeToOthers } from "./windows.js";

/** For its owner alone. It appears whole or not at all. Returns the path. */
export function writePrivate(path: string, content: string | Buffer): string {
  makePrivateFolder(dirname(path));
  writeWhole(path, content, 0o600, (draft) => process.platform === "win32" && closeToOthers(draft, "file"));
  return path;
}

/** A folder that is there already stays as it is. */
export function makePrivateFolder(path: string): void {
  const first = mkdirSync(path, { recursive: true, mode: 0o700 });
  if (first && process.platform === "win32") closeToOthers(first, "folder");
}
