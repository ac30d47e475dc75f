import { format, parse } from "node:path";
import { isEqual } from "es-toolkit/predicate";
import { codeOf, LabError, messageOf } from "../contracts/error.js";
import { type Lock, lockSchema } from "../plan/lock.js";
import { writeWhole } from "../workstation/busy-files.js";
import { readText } from "../workstation/user-text.js";

export function lockFileOf(labFile: string): string {
  const { dir, name } = parse(labFile);
  return format({ dir, name, ext: ".lock.json" });
}

export function readLock(labFile: string): Lock | undefined {
  const file = lockFileOf(labFile);
  try {
    return lockSchema.parse(JSON.parse(readText(file)));
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    const cause = codeOf(error) ? messageOf(error) : "it is damaged, or from a newer version of Labwright.";
    const message = `Cannot read the lock file ${file}: ${cause}`;
    const fix = "Restore it, or delete it to have the versions chosen again.";
    throw new LabError({ category: "input", code: "lock.invalid", subject: file, message, fix }, { cause: error });
  }
}

export function writeLock(labFile: string, lock: Lock): void {
  if (isEqual(readLock(labFile), lock)) return;
  const file = lockFileOf(labFile);
  try {
    writeWhole(file, `${JSON.stringify(lock, null, 2)}\n`);
  } catch (error) {
    const message = `Cannot write the lock file ${file}: ${messageOf(error)}`;
    const fix = "Keep the lab file in a folder that you can write to, on a disk with free space.";
    throw new LabError(
      { category: "infrastructure", code: "lock.unwritable", subject: file, message, fix },
      { cause: error },
    );
  }
}
