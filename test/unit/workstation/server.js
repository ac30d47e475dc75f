import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";

export const sha256 = (content) => createHash("sha256").update(content).digest("hex");

/** A web server on loopback for one test. `answer` also gets the number of requests before this one. */
export async function serve(answer) {
  const requests = [];
  const server = createServer((request, response) => answer(request, response, requests.push(request) - 1));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { server, requests, origin: `http://127.0.0.1:${server.address().port}` };
}

/** A folder for one test, which also starts with no proxy and an empty cache. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "workstation-"));
  for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv("LABWRIGHT_CACHE", join(folder, "cache"));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true, force: true });
  });
  return folder;
}
