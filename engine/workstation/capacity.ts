import { existsSync } from "node:fs";
import { statfs } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { outage } from "../contracts/error.js";

const MIB = 2 ** 20;
const GIB = 2 ** 30;

/** `purpose` is a noun phrase, such as "the node image". The folder need not exist yet. */
export async function requireDisk(folder: string, bytes: number, purpose: string): Promise<void> {
  const { bavail, bsize } = await statfs(nearestExisting(resolve(folder)));
  const free = bavail * bsize;
  if (free >= bytes) return;
  throw outage(
    "disk.full",
    `${folder} has ${formatBytes(free)} free, and needs ${formatBytes(bytes)} for ${purpose}.`,
    `Free ${formatBytes(bytes - free)} there, or point LABWRIGHT_CACHE and LABWRIGHT_HOME at a larger disk.`,
    folder,
  );
}

export function formatBytes(bytes: number): string {
  return bytes >= GIB ? `${(bytes / GIB).toFixed(1)} GiB` : `${Math.ceil(bytes / MIB)} MiB`;
}

function nearestExisting(path: string): string {
  return existsSync(path) || dirname(path) === path ? path : nearestExisting(dirname(path));
}
