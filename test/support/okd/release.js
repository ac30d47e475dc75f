import { createHash } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";

export const VERSION = "4.21.0-okd-scos.11";
export const PYTHON = "/usr/bin/python3";

/** Offers the stand-in installer and client on loopback, laid out as a release of okd-project/okd. */
export async function serveRelease() {
  const files = await releaseFiles();
  const requests = [];
  const server = createServer(({ url }, response) => {
    requests.push(url);
    response.writeHead(files[url] ? 200 : 404, { "Content-Length": files[url]?.length ?? 0 }).end(files[url]);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  function stop() {
    server.close();
    server.closeAllConnections();
  }
  return { url: `http://127.0.0.1:${port}`, port, files, requests, stop };
}

/** By their paths under the base URL. */
async function releaseFiles() {
  const folder = mkdtempSync(join(tmpdir(), "okd-release-"));
  try {
    const run = execa({ cwd: folder, encoding: "buffer", stripFinalNewline: false });
    await run`${PYTHON} -m zipapp ${join(import.meta.dirname, "installer")} -p ${PYTHON} -o openshift-install`;
    for (const name of ["oc", "kubectl"]) copyFileSync(join(import.meta.dirname, "tools", "oc"), join(folder, name));
    writeFileSync(join(folder, "README.md"), "Stand-ins for tests.\n");
    const pack = async (...names) => Buffer.from((await run`tar --mode=755 --mtime=@0 -cz README.md ${names}`).stdout);
    const archives = Object.entries({
      [`openshift-install-linux-${VERSION}.tar.gz`]: await pack("openshift-install"),
      [`openshift-client-linux-${VERSION}.tar.gz`]: await pack("oc", "kubectl"),
    });
    const sums = archives.map(([name, bytes]) => `${createHash("sha256").update(bytes).digest("hex")}  ${name}\n`);
    const files = [...archives, ["sha256sum.txt", Buffer.from(sums.join(""))]];
    return Object.fromEntries(files.map(([name, bytes]) => [`/${VERSION}/${name}`, bytes]));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
