import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { download } from "../../../engine/workstation/download.js";
import { testContext } from "../../support/context.js";
import { scratchFolder, serve, sha256 } from "./server.js";

const CONTENT = randomBytes(200_000);
const HALF = CONTENT.length / 2;
let folder, to, context;

beforeEach(() => {
  folder = scratchFolder();
  to = join(folder, "file.bin");
  context = testContext();
});

const fetchFrom = (url) => download({ url, sha256: sha256(CONTENT).toUpperCase(), to }, context);
const expectWhole = () => {
  expect(sha256(readFileSync(to))).toBe(sha256(CONTENT));
  expect(readdirSync(folder)).toEqual(["file.bin"]);
};
const halfArrived = () =>
  vi.waitUntil(() => statSync(`${to}.partial`, { throwIfNoEntry: false })?.size === HALF, 30_000);

function withRanges(request, response) {
  const start = Number(/bytes=(\d+)-/.exec(request.headers.range)?.[1] ?? 0);
  if (start >= CONTENT.length) return response.writeHead(416).end();
  response.writeHead(start ? 206 : 200, { "content-length": CONTENT.length - start }).end(CONTENT.subarray(start));
}

function firstHalf(response) {
  response.writeHead(200, { "content-length": CONTENT.length }).write(CONTENT.subarray(0, HALF));
}

test("follows a redirect, reports progress, and asks only once for two callers", async () => {
  const { origin, requests } = await serve((request, response) =>
    request.url === "/old" ? response.writeHead(302, { location: "/new" }).end() : withRanges(request, response),
  );
  await Promise.all([fetchFrom(`${origin}/old`), fetchFrom(`${origin}/old`)]);
  expectWhole();
  expect(requests.map(({ url }) => url)).toEqual(["/old", "/new"]);
  expect(context.events).toContainEqual({ type: "progress", text: "downloading file.bin: 1 MiB of 1 MiB" });
});

test("replaces a file that is there but damaged", async () => {
  writeFileSync(to, "damaged");
  await fetchFrom((await serve(withRanges)).origin);
  expectWhole();
});

test.each([
  ["drops", (response) => response.destroy()],
  ["stalls", () => vi.advanceTimersByTime(31_000)],
])("carries on where it was when the connection %s", async (_, mishap) => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  const { origin, requests } = await serve((request, response, earlier) => {
    if (earlier > 0) return withRanges(request, response);
    firstHalf(response);
    halfArrived().then(() => mishap(response));
  });
  await fetchFrom(origin);
  expectWhole();
  expect(requests.map(({ headers }) => headers.range)).toEqual([undefined, `bytes=${HALF}-`]);
});

test("an interrupted download leaves no file, and the next one finishes it", async () => {
  const { origin, requests } = await serve((request, response, earlier) =>
    earlier > 0 ? withRanges(request, response) : firstHalf(response),
  );
  halfArrived().then(context.abort);
  await expect(fetchFrom(origin)).rejects.toMatchObject({ name: "AbortError" });
  expect(readdirSync(folder)).toEqual(["file.bin.partial"]);
  context = testContext();
  await fetchFrom(origin);
  expectWhole();
  expect(requests[1].headers.range).toBe(`bytes=${HALF}-`);
});

test.each([
  ["a server without ranges", CONTENT.subarray(0, HALF), (_, response) => response.end(CONTENT)],
  ["the start of another file", Buffer.alloc(HALF), withRanges],
  ["a longer file", Buffer.alloc(CONTENT.length + 1), withRanges],
  ["a whole file that was never renamed", CONTENT, withRanges],
])("resuming copes with %s", async (_, partial, answer) => {
  writeFileSync(`${to}.partial`, partial);
  await fetchFrom((await serve(answer)).origin);
  expectWhole();
});

test("keeps nothing of a file with the wrong checksum", async () => {
  const { origin, requests } = await serve((_, response) => response.end("a login page"));
  await expect(fetchFrom(origin)).rejects.toMatchObject({ code: "download.checksum", exitCode: 3 });
  expect(readdirSync(folder)).toEqual([]);
  expect(requests).toHaveLength(1);
});

test("retries a 503 but not a 403, and keeps a signed address out of the error", async () => {
  const { origin, requests } = await serve((_, response, earlier) => response.writeHead(earlier ? 403 : 503).end());
  const message = `Cannot download ${origin}/file: HTTP 403.`;
  await expect(fetchFrom(`${origin}/file?signature=secret`)).rejects.toMatchObject({ message });
  expect(requests).toHaveLength(2);
});

test("gives up on a redirect loop", async () => {
  const { origin } = await serve((_, response) => response.writeHead(302, { location: "/" }).end());
  await expect(fetchFrom(origin)).rejects.toThrow("redirects in a loop");
});

test("refuses a file that the disk cannot hold", async () => {
  const { origin } = await serve((_, response) => response.writeHead(200, { "content-length": 2 ** 52 }).write("x"));
  await expect(fetchFrom(origin)).rejects.toMatchObject({ code: "disk.full" });
});

test("goes through HTTP_PROXY, unless NO_PROXY names the host", async () => {
  const [proxy, site] = [await serve(withRanges), await serve(withRanges)];
  vi.stubEnv("HTTP_PROXY", proxy.origin);
  await fetchFrom(`${site.origin}/a`);
  vi.stubEnv("NO_PROXY", "example.test,127.0.0.1");
  writeFileSync(to, "");
  await fetchFrom(`${site.origin}/b`);
  expect(proxy.requests.map(({ url }) => url)).toEqual([`${site.origin}/a`]);
  expect(site.requests.map(({ url }) => url)).toEqual(["/b"]);
});

test("asks HTTPS_PROXY for a tunnel, and takes its refusal as final", async () => {
  const { origin, server } = await serve(withRanges);
  const tunnels = [];
  server.on("connect", ({ url, headers }, socket) => {
    tunnels.push([url, headers["proxy-authorization"]]);
    socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  vi.stubEnv("HTTPS_PROXY", origin.replace("//", "//ann:secret@"));
  const site = origin.replace("http", "https");
  await expect(fetchFrom(site)).rejects.toMatchObject({
    code: "download.failed",
    message: expect.stringMatching(/403/),
  });
  expect(tunnels).toEqual([[new URL(site).host, `Basic ${btoa("ann:secret")}`]]);
});
