import { createReadStream, createWriteStream } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { LabError } from "../../../contracts/error.js";
import { warn, type Context } from "../../../contracts/events.js";
import { download } from "../../../workstation/download.js";
import { cacheFolder } from "../../../workstation/paths.js";
import { readPins } from "../../../workstation/pins.js";

/** A gzipped archive of a release. */
export interface Published {
  url: string;
  sha256: string;
}

export function publishedAs(name: string): Published | undefined {
  return readPins<Published>("images")[name];
}

/** False if it must be built instead. */
export async function fetchPublished(pin: Published | undefined, to: string, context: Context): Promise<boolean> {
  if (!pin) return false;
  const file = join(cacheFolder(), "downloads", pin.url.replace(/^.*\//, ""));
  try {
    await download({ ...pin, to: file }, context);
  } catch (error) {
    context.signal.throwIfAborted();
    if (!(error instanceof LabError) || error.code === "disk.full") throw error;
    warn(context, `${error.message} So the image is built here, which takes minutes.`);
    return false;
  }
  await pipeline(createReadStream(file), createGunzip(), createWriteStream(to), { signal: context.signal });
  await rm(file);
  return true;
}
