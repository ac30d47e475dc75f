// pin.js FOLDER URL: pins the archives in FOLDER, which are to be published under URL, and the programs that lack a pin.
import { readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { sha256Of } from "../../engine/workstation/checksums.js";
import { packagePath } from "../../engine/workstation/paths.js";
import { checksumFor, readPins } from "../../engine/workstation/pins.js";
import { perform } from "../verb.js";
import { firstDownloads } from "./downloads.js";

const [folder = "", url = ""] = process.argv.slice(2);

await perform({}, async (run) => {
  const [images, downloads] = [{} as Record<string, object>, readPins("downloads")];
  for (const name of readdirSync(folder).sort())
    images[basename(name, ".gz")] = { url: `${url}/${name}`, sha256: await sha256Of(join(folder, name), run) };
  for (const release of firstDownloads()) downloads[release.url] = await checksumFor(release, run);
  for (const [name, pins] of Object.entries({ images, downloads }))
    writeFileSync(packagePath("pins", `${name}.json`), `${JSON.stringify(pins, null, 2)}\n`);
  return {
    json: {},
    text: `Pinned ${Object.keys(images).length} images and ${Object.keys(downloads).length} downloads.`,
  };
});
