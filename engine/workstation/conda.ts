import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { outage } from "../contracts/error.js";
import type { Context } from "../contracts/events.js";
import { download } from "./download.js";
import { cacheFolder, packagePath } from "./paths.js";

export interface CondaPin {
  url: string;
  sha256: string;
}

/** By conda's name for the platform, then package, then version. */
type Pins = Record<string, Record<string, Record<string, CondaPin>>>;

/** A package's pins for Linux on a CPU in Node's words, by version. */
export function condaPins(name: string, cpu: string): Record<string, CondaPin> {
  const pins = JSON.parse(readFileSync(packagePath("pins", "conda.json"), "utf8")) as Pins;
  return pins[platformOf(cpu)]?.[name] ?? {};
}

export function condaPin(name: string, version: string, cpu: string = process.arch): CondaPin {
  const pins = condaPins(name, cpu);
  const pin = pins[version];
  if (pin) return pin;
  const versions = Object.keys(pins).join(", ");
  throw outage(
    "conda.unpinned",
    `Labwright has no pin of ${name} ${version} for ${platformOf(cpu)}.`,
    versions ? `Use one of these versions: ${versions}.` : "Use an x86-64 machine, or another target.",
    name,
  );
}

/** The verified archive in the cache: a `.conda` file, or for an old package a `.tar.bz2`. */
export async function condaPackage(name: string, version: string, context: Context, cpu?: string): Promise<string> {
  const { url, sha256 } = condaPin(name, version, cpu);
  const to = join(cacheFolder(), "downloads", posix.basename(url));
  await download({ url, sha256, to }, context);
  return to;
}

function platformOf(cpu: string): string {
  return cpu === "x64" ? "linux-64" : `linux-${cpu.replace("arm64", "aarch64")}`;
}
