import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { createRequire } from "node:module";

/** State: the default Pulumi backend, its passphrase, and a folder per lab. */
export function homeFolder(): string {
  return resolve(process.env.LABWRIGHT_HOME || join(homedir(), ".labwright"));
}

/** Programs and images. All of it can be made again. */
export function cacheFolder(): string {
  const base = process.env.XDG_CACHE_HOME || process.env.LOCALAPPDATA || join(homedir(), ".cache");
  return resolve(process.env.LABWRIGHT_CACHE || join(base, "labwright"));
}

export function labFolder(lab: string): string {
  return join(homeFolder(), "labs", lab);
}

/** A file that ships with the package, whether this code runs from source or from `dist`. */
export function packagePath(...parts: string[]): string {
  return resolve(createRequire(import.meta.url).resolve("labwright/package.json"), "..", ...parts);
}

export function packageVersion(): string {
  return (createRequire(import.meta.url)("labwright/package.json") as { version: string }).version;
}
