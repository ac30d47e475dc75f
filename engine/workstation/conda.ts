import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { LabError } from "../contracts/error.js";
import type { Context } from "../contracts/events.js";
import { download } from "./download.js";
import { cacheFolder, packagePath } from "./paths.js";

export interface CondaPin {
  url: string;
  sha256: string;
}

/** By conda's name for the platform, then package, then version. */
type Pins = Record<string, Record<string, Record<string, CondaPin>>>;

const PLATFORM = process.arch === "x64" ? "linux-64" : `linux-${process.arch.replace("arm64", "aarch64")}`;

/** A package's pins for Linux on this CPU, by version. */
export function condaPins(name: string): Record<string, CondaPin> {
  const pins = JSON.parse(readFileSync(packagePath("pins", "conda.json"), "utf8")) as Pins;
  return pins[PLATFORM]?.[name] ?? {};
}

export function condaPin(name: string, version: string): CondaPin {
  const pins = condaPins(name);
  const pin = pins[version];
  if (pin) return pin;
  const versions = Object.keys(pins).join(", ");
  throw new LabError({
    category: "infrastructure",
    code: "conda.unpinned",
    subject: name,
    message: `Labwright has no pin of ${name} ${version} for ${PLATFORM}.`,
    fix: versions ? `Use one of these versions: ${versions}.` : "Use an x86-64 machine, or another target.",
  });
}

/** The verified archive in the cache: a `.conda` file, or for an old package a `.tar.bz2`. */
export async function condaPackage(name: string, version: string, context: Context): Promise<string> {
  const { url, sha256 } = condaPin(name, version);
  const to = join(cacheFolder(), "downloads", posix.basename(url));
  await download({ url, sha256, to }, context);
  return to;
}
