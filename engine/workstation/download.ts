import { existsSync, statSync } from "node:fs";
import { open, rm } from "node:fs/promises";
import { basename, dirname } from "node:path";
import { outage } from "../contracts/error.js";
import { progress, type Context } from "../contracts/events.js";
import { moveIntoPlace } from "./busy-files.js";
import { formatBytes, requireDisk } from "./capacity.js";
import { hashOf } from "./checksums.js";
import { get, publicUrl, retryTransient } from "./http.js";
import { withLock } from "./lock.js";

const PROGRESS_EVERY_MS = 500;

export type Checksum = { sha256: string } | { sha512: string };
export type DownloadRequest = Checksum & { url: string; to: string };

/** Leaves the whole, verified file at `to`, or nothing there. A later call carries on from what this one got. */
export async function download(request: DownloadRequest, context: Context): Promise<void> {
  const algorithm = "sha256" in request ? "sha256" : "sha512";
  const expected = ("sha256" in request ? request.sha256 : request.sha512).toLowerCase();
  const partial = `${request.to}.partial`;
  const fetchRest = async (): Promise<string> => {
    await retryTransient(context, () => append(request, partial, context));
    return hashOf(partial, algorithm, context);
  };

  await withLock(request.to, context, async () => {
    if (existsSync(request.to) && (await hashOf(request.to, algorithm, context)) === expected) return;
    const resumed = existsSync(partial);
    let actual = await fetchRest();
    if (actual !== expected && resumed) {
      // What an earlier run left may be the start of another file.
      await rm(partial);
      actual = await fetchRest();
    }
    if (actual === expected) return moveIntoPlace(partial, request.to);
    await rm(partial);
    throw outage(
      "download.checksum",
      `${publicUrl(request.url)} has the SHA-${algorithm.slice(3)} ${actual}, not ${expected}.`,
      "Check the checksum against its publisher's, and whether a proxy answers in the server's place.",
      publicUrl(request.url),
    );
  });
}

async function append({ url, to }: DownloadRequest, partial: string, context: Context): Promise<void> {
  const have = statSync(partial, { throwIfNoEntry: false })?.size ?? 0;
  await get(url, have > 0 ? { range: `bytes=${have}-` } : {}, context, async ({ status, headers, body }) => {
    // Nothing lies beyond what we have. The checksum decides whether it is the whole file.
    if (status === 416 && have > 0) return;
    let received = status === 206 ? have : 0;
    const coming = Number(headers["content-length"] ?? 0);
    const ofTotal = coming > 0 ? ` of ${formatBytes(received + coming)}` : "";
    await requireDisk(dirname(to), coming, basename(to));

    const file = await open(partial, status === 206 ? "a" : "w");
    const [began, atStart] = [performance.now(), received];
    let reported = 0;
    try {
      for await (const chunk of body) {
        await file.appendFile(chunk);
        received += chunk.length;
        if (Date.now() - reported < PROGRESS_EVERY_MS) continue;
        const left = timeLeft(received - atStart, coming, performance.now() - began);
        progress(context, `downloading ${basename(to)}: ${formatBytes(received)}${ofTotal}${left}`);
        reported = Date.now();
      }
    } finally {
      await file.close();
    }
  });
}

/** At the speed so far. Nothing, until there is a speed to go by. */
export function timeLeft(done: number, total: number, elapsedMs: number): string {
  if (elapsedMs < 1000 || done === 0 || done >= total) return "";
  const seconds = Math.ceil((((total - done) / done) * elapsedMs) / 1000);
  return `, about ${seconds < 90 ? `${seconds} s` : `${Math.round(seconds / 60)} min`} left`;
}
