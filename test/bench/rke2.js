// Whether the memory of `up` grows with the size of RKE2's artifacts, which it downloads and sends to three nodes.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { formatTable } from "../../dist/engine/report/format.js";
import { PROBE_IMAGE } from "../../dist/engine/targets/local/images/settings.js";
import { cacheFolder } from "../../dist/engine/workstation/paths.js";
import { serveFolder } from "../support/file-server.js";
import { makeLab } from "../support/lab.js";
import { forgetDownloads, RELEASE, VERSION, writeRelease } from "../support/rke2/release.js";
import { peakMiBOf, secondsOf } from "./measure.js";

const rows = [];
for (const mebibytes of [80, 800]) rows.push(await measure(mebibytes));
console.log(formatTable([["IMAGES", "UP", "PEAK MEMORY", "FILES FETCHED", "UP, NOTHING CHANGED"], ...rows]));

async function measure(mebibytes) {
  const folder = mkdtempSync(join(tmpdir(), "releases-"));
  writeRelease(join(folder, RELEASE), { mebibytes });
  const server = await serveFolder(folder);
  const cluster = { kind: "rke2", version: VERSION, releaseUrl: server.url };
  const lab = await makeLab({ name: "bench", cluster, services: false, gates: { image: PROBE_IMAGE } });
  try {
    let peak;
    const fresh = await secondsOf(async () => (peak = await peakMiBOf(lab.spawnLabwright(["up"], { reject: true }))));
    const again = await secondsOf(() => lab.labwright(["up"], { reject: true }));
    const seconds = (count) => `${count.toFixed(1)} s`;
    return [
      `${mebibytes} MiB`,
      seconds(fresh),
      `${Math.round(peak)} MiB`,
      String(server.requests.length),
      seconds(again),
    ];
  } finally {
    await lab.labwright(["destroy", "--yes"]);
    lab.remove();
    server.close();
    forgetDownloads(server, cacheFolder());
    rmSync(folder, { recursive: true });
  }
}
