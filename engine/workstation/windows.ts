// Windows ignores a file's mode. A new file inherits its folder's access list, which outside the user's profile lets
// every account in. OpenSSH then refuses it as a key.
import { execFileSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { win32 } from "node:path";
import { LabError, messageOf, refusal } from "../contracts/error.js";

// The system and the administrators, who stand where root does. Their names differ with the language.
const ALWAYS_ALLOWED = ["S-1-5-18", "S-1-5-32-544"];

let userId: string | undefined;

/** Not from PATH, where Git puts programs of the same names. */
export function windowsProgram(name: string): string {
  return win32.join(process.env.SystemRoot ?? "C:\\Windows", "System32", `${name}.exe`);
}

export function closeToOthers(path: string, kind: "file" | "folder"): void {
  const real = realpathSync.native(path);
  if (isBelow(real, realpathSync.native(homedir()))) return;
  const run = (name: string, args: string[]): string =>
    execFileSync(windowsProgram(name), args, { encoding: "utf8", stdio: "pipe", windowsHide: true });
  try {
    userId ??= /S-1-[\d-]+(?="\s*$)/.exec(run("whoami", ["/user", "/fo", "csv", "/nh"]))?.[0];
    if (!userId) throw new Error("whoami did not name your account's ID.");
    run("icacls", [real, ...accessOnlyFor(userId, kind)]);
  } catch (cause) {
    const message = `Cannot keep other users out of ${real}: ${messageOf(cause)}`;
    const fix = `Use a folder below ${homedir()}.`;
    throw new LabError(
      { category: "infrastructure", code: "file.not-private", subject: real, message, fix },
      { cause },
    );
  }
}

export function isBelow(path: string, folder: string): boolean {
  const way = win32.relative(folder, path);
  return !win32.isAbsolute(way) && way.split("\\")[0] !== "..";
}

/** The arguments of icacls. What is made in a folder later inherits them. */
function accessOnlyFor(user: string, kind: "file" | "folder"): string[] {
  const rights = kind === "folder" ? "(OI)(CI)F" : "F";
  return ["/inheritance:r", "/grant:r", ...[user, ...ALWAYS_ALLOWED].map((id) => `*${id}:${rights}`)];
}

/** Pulumi names the files of a lab's state after it. */
export function refuseDeviceName(lab: string, platform = process.platform): void {
  if (platform !== "win32" || !/^(con|prn|aux|nul|com\d|lpt\d)$/i.test(lab)) return;
  const message = `Windows keeps the name ${lab} for a device, so no file can have it.`;
  throw refusal("name.invalid", message, "Give the lab another name.", lab);
}
