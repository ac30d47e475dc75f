// The checksums that this package holds, so that no server need be trusted. scripts/release/pin.ts writes them.
import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { outage } from "../contracts/error.js";
import type { Context } from "../contracts/events.js";
import { checksumOf } from "./checksums.js";
import type { Checksum } from "./download.js";
import { getText } from "./http.js";
import { packagePath } from "./paths.js";

export interface Release {
  url: string;
  /** Where its publisher lists its SHA-256. */
  checksumsUrl: string;
}

export function readPins<Pin>(name: "downloads" | "images"): Record<string, Pin | undefined> {
  return JSON.parse(readFileSync(packagePath("pins", `${name}.json`), "utf8")) as Record<string, Pin>;
}

export function pinOf(url: string): Checksum | undefined {
  return readPins<Checksum>("downloads")[url];
}

/** Only for a file that is not pinned is its publisher asked. */
export async function checksumFor({ url, checksumsUrl }: Release, context: Context): Promise<Checksum> {
  const pin = pinOf(url);
  if (pin) return pin;
  const asset = posix.basename(url);
  const sha256 = checksumOf(asset, await getText(checksumsUrl, context));
  if (sha256) return { sha256 };
  const fix = "Check whether a proxy answers in the server's place.";
  throw outage("download.checksum", `${checksumsUrl} has no checksum for ${asset}.`, fix, asset);
}
