import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { fetchPublished } from "../../../engine/targets/local/images/published.js";
import { timeLeft } from "../../../engine/workstation/download.js";
import { firstDownloads } from "../../../scripts/release/downloads.js";

const ARCHIVE = gzipSync("an image");
const sha256 = createHash("sha256").update(ARCHIVE).digest("hex");

async function fetchFrom(content) {
  const [cache, warnings] = [mkdtempSync(join(tmpdir(), "cache-")), []];
  const server = createServer((_, response) => response.end(content)).listen(0, "127.0.0.1");
  onTestFinished(() => (server.close(), vi.unstubAllEnvs(), rmSync(cache, { recursive: true })));
  vi.stubEnv("LABWRIGHT_CACHE", cache);
  await once(server, "listening");
  const context = {
    signal: new AbortController().signal,
    emit: ({ type, text }) => type === "warning" && warnings.push(text),
  };
  const to = join(cache, "system.tar");
  const isFetched = await fetchPublished(
    { url: `http://127.0.0.1:${server.address().port}/system.tar.gz`, sha256 },
    to,
    context,
  );
  return { isFetched, warnings, text: existsSync(to) ? readFileSync(to, "utf8") : undefined };
}

test("a published image is downloaded, and one that is not what was pinned is built instead", async () => {
  expect(await fetchFrom(ARCHIVE)).toEqual({ isFetched: true, warnings: [], text: "an image" });
  expect(await fetchFrom(gzipSync("another"))).toEqual({
    isFetched: false,
    warnings: [expect.stringContaining(`not ${sha256}`)],
  });
});

test("a release pins each program for each machine", () => {
  const urls = firstDownloads().map(({ url }) => url);
  for (const part of [
    "darwin-arm64.tar.gz",
    "rke_windows-amd64.exe",
    "linux/arm64/kubectl",
    "crictl-v1.34.0-linux-arm64",
  ])
    expect(urls).toContainEqual(expect.stringContaining(part));
});

test("the time left follows the speed so far", () => {
  const left = [timeLeft(1, 4, 500), timeLeft(1, 4, 2000), timeLeft(1, 101, 3000), timeLeft(5, 0, 2000)];
  expect(left).toEqual(["", ", about 6 s left", ", about 5 min left", ""]);
});
