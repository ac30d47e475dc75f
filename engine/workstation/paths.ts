import { existsSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { createRequire } from "node:module";
import { userHome } from "./account.js";

/** Programs and images. All of it can be made again. */
export function cacheFolder(): string {
  const base = process.env.XDG_CACHE_HOME || process.env.LOCALAPPDATA || join(userHome(), ".cache");
  return resolve(process.env.LABWRIGHT_CACHE || join(base, "labwright"));
}

/** A folder has many spellings: through a link or a junction, and on Windows by its short name, or in other case. */
export function isSameFolder(one: string, other: string): boolean {
  return existsSync(one) && existsSync(other) && realpathSync.native(one) === realpathSync.native(other);
}

/** A file that ships with the package, whether this code runs from source or from `dist`. */
export function packagePath(...parts: string[]): string {
  return resolve(createRequire(import.meta.url).resolve("labwright/package.json"), "..", ...parts);
}

export function packageVersion(): string {
  return (createRequire(import.meta.url)("labwright/package.json") as { version: string }).version;
}
