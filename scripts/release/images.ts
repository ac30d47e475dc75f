// images.js FOLDER: builds the archives of the local target for this machine's CPU, and gzips them into FOLDER. As root.
import { createReadStream, createWriteStream, mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { hostBuilder } from "../../engine/targets/local/images/builder.js";
import { kitArchive, systemArchive } from "../../engine/targets/local/images/layers.js";
import { KUBERNETES_VERSIONS } from "../../engine/targets/local/images/settings.js";
import { perform } from "../verb.js";

const [folder = "images"] = process.argv.slice(2);

await perform({}, async (run) => {
  const archives = [await systemArchive(hostBuilder, run)];
  for (const version of KUBERNETES_VERSIONS) archives.push(await kitArchive(version, hostBuilder, run));
  mkdirSync(folder, { recursive: true });
  for (const path of archives)
    await pipeline(createReadStream(path), createGzip(), createWriteStream(join(folder, `${basename(path)}.gz`)));
  return { json: {}, text: archives.map((path) => basename(path)).join("\n") };
});
