// The files of an RKE2 release, named and laid out as upstream's are, with the stand-in as the program.
import { createCipheriv, createHash } from "node:crypto";
import { appendFileSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { create } from "tar";
import { filesIn } from "../small-cluster/image.js";

export const VERSION = "1.30.3";
export const RELEASE = `v${VERSION}+rke2r1`;
export const PROGRAM = "rke2.linux-amd64.tar.gz";
export const IMAGES = "rke2-images.linux-amd64.tar.zst";
export const CHECKSUMS = "sha256sum-amd64.txt";

/** The guests hold the stand-in's images already, so each archive of images is noise of that size. */
export function writeRelease(folder, { release = RELEASE, mebibytes = 4 } = {}) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  packProgram(join(folder, PROGRAM), release);
  const lists = {
    "": ["rke2-runtime", "hardened-calico"],
    "-core": ["rke2-runtime"],
    "-flannel": ["hardened-flannel"],
  };
  for (const [suffix, images] of Object.entries(lists)) {
    const set = join(folder, `rke2-images${suffix}.linux-amd64`);
    writeFileSync(`${set}.txt`, images.map((name) => `docker.io/rancher/${name}:v${VERSION}\n`).join(""));
    const noise = createCipheriv("aes-128-ctr", Buffer.alloc(16, suffix), Buffer.alloc(16));
    for (let left = suffix ? 1 : mebibytes; left > 0; left--)
      appendFileSync(`${set}.tar.zst`, noise.update(Buffer.alloc(2 ** 20)));
  }
  const line = (name) =>
    `${createHash("sha256")
      .update(readFileSync(join(folder, name)))
      .digest("hex")}  ${name}\n`;
  writeFileSync(join(folder, CHECKSUMS), readdirSync(folder).map(line).join(""));
  return folder;
}

/** Takes what a test's release server has handed out from the cache. A real release's folder has another name. */
export function forgetDownloads(server, cache) {
  const origin = createHash("sha256")
    .update(`${server.url}/${encodeURIComponent(RELEASE)}`)
    .digest("hex")
    .slice(0, 8);
  rmSync(join(cache, "downloads", `rke2-${RELEASE}-${origin}`), { recursive: true, force: true });
}

function packProgram(file, release) {
  const cwd = mkdtempSync(join(tmpdir(), "rke2-bundle-"));
  const files = {
    ...filesIn(join(import.meta.dirname, "bundle"), ""),
    ...filesIn(join(import.meta.dirname, "../small-cluster/pieces"), "share/rke2/pieces"),
    "share/rke2/version": { content: release, mode: 0o644 },
  };
  for (const [path, { content, mode }] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), content, { mode });
  }
  create({ file, cwd, gzip: true, sync: true }, ["bin", "lib", "share"]);
  rmSync(cwd, { recursive: true });
}
