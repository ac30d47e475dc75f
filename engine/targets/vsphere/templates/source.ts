import { createReadStream, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { LabError, refusal } from "../../../contracts/error.js";
import { type Context, progress } from "../../../contracts/events.js";
import { download } from "../../../workstation/download.js";
import { cacheFolder } from "../../../workstation/paths.js";
import { digestOf, verifyManifest } from "./ova.js";

export interface ImageSource {
  /** A path or a URL. */
  location: string;
  sha256?: string;
}

export interface Image {
  file: string;
  sha256: string;
}

/** Refuses what cannot work, before vCenter is asked or anything is downloaded. */
export function checkSource({ location, sha256 }: ImageSource): void {
  if (sha256 !== undefined && !/^[0-9a-f]{64}$/i.test(sha256)) {
    throw badSource("checksum", `"${sha256}" is not a SHA-256.`, "Give --sha256 its 64 hex digits.");
  }
  if (isUrl(location)) {
    if (sha256 === undefined) throw needsChecksum("A download needs a checksum.");
  } else if (!statSync(location, { throwIfNoEntry: false })?.isFile()) {
    throw badSource("source", `There is no file ${location}.`, "Name an .ova file, or an http or https URL.");
  }
}

/** A verified file on this machine. A download is kept in the cache. */
export async function obtainImage({ location, sha256 }: ImageSource, context: Context): Promise<Image> {
  const expected = sha256?.toLowerCase();
  if (expected && isUrl(location)) {
    const to = join(cacheFolder(), "ova", `${expected}.ova`);
    await download({ url: location, sha256: expected, to }, context);
    return { file: to, sha256: expected };
  }
  const file = resolve(location);
  progress(context, "verifying the checksum");
  const actual = await digestOf(createReadStream(file, { signal: context.signal }), "sha256");
  if (expected && actual !== expected) {
    const fix = "Check the checksum against its publisher's, or fetch the file again.";
    throw badSource("checksum", `${file} has the SHA-256 ${actual}, not ${expected}.`, fix);
  }
  if (!expected && !(await verifyManifest(file))) throw needsChecksum(`${file} has no manifest to check it against.`);
  return { file, sha256: actual };
}

function isUrl(location: string): boolean {
  return /^https?:\/\//i.test(location);
}

function needsChecksum(message: string): LabError {
  return badSource("checksum", message, "Add --sha256 with the checksum that its publisher gives, as in SHA256SUMS.");
}

function badSource(code: string, message: string, fix: string): LabError {
  return refusal(`template.${code}`, message, fix);
}
