// Pulumi takes all that follows `file://` for a path. So of the standard `file:///C:/labs` it makes `C:\C:\labs`, and of
// `file://server/share` a folder below the current one.
import { existsSync } from "node:fs";
import { join, posix, win32 } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { attempt } from "es-toolkit/util";
import { refusal } from "../../engine/contracts/error.js";
import { home } from "../../engine/lab/home.js";
import type { StackLocation } from "./location.js";

export const PROJECT = "labwright";

export function backendAt(folder: string, platform = process.platform): string {
  const url = pathToFileURL(folder, { windows: platform === "win32" });
  if (!url.host) return readableByPulumi(url.href, platform);
  throw refusal(
    "home.network-path",
    `Pulumi cannot keep its state in ${folder}, which is a network path.`,
    "Set LABWRIGHT_HOME to a folder on a drive of this machine.",
    folder,
  );
}

/** Any other backend's URL stays as it is. */
export function readableByPulumi(url: string, platform = process.platform): string {
  return platform === "win32" ? url.replace(/^file:\/\/\/(?=[a-z]:)/i, "file://") : url;
}

/** By path, since versions of Node differ in what they escape. */
export function isBackendAt(url: string, folder: string, platform = process.platform): boolean {
  const windows = platform === "win32";
  const [, path] = attempt(() => fileURLToPath(url, { windows }));
  return path !== null && (windows ? win32 : posix).relative(path, folder) === "";
}

/** A project that we made, in the backend that only this home writes to. */
export function isPrivateProject({ folder, isInline, env }: StackLocation): boolean {
  return isInline && hasDefaultBackend(env) && existsSync(join(folder, "Pulumi.yaml"));
}

export function hasDefaultBackend({ PULUMI_BACKEND_URL = "" }: StackLocation["env"]): boolean {
  return isBackendAt(PULUMI_BACKEND_URL, home.backend());
}
