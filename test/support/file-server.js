import { once } from "node:events";
import { createReadStream, statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";

/** Serves a folder on loopback. `requests` holds the paths that were asked for. */
export async function serveFolder(folder) {
  const requests = [];
  const server = createServer((request, response) => {
    const path = decodeURIComponent(new URL(request.url, "http://server").pathname);
    requests.push(path);
    const found = statSync(join(folder, path), { throwIfNoEntry: false });
    if (!found?.isFile()) return response.writeHead(404).end();
    createReadStream(join(folder, path)).pipe(response.writeHead(200, { "content-length": found.size }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    close: () => server.close().closeAllConnections(),
  };
}
