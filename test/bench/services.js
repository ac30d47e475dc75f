// What the four services and the tools add to the default lab, and whether `load` grows with its image.
import { closeSync, ftruncateSync, openSync } from "node:fs";
import { join } from "node:path";
import { median, sum } from "es-toolkit";
import { execa } from "execa";
import { formatTable } from "../../dist/engine/report/format.js";
import { makeLab } from "../support/lab.js";
import { withGuests } from "../support/local-lab.js";
import { peakMiBOf, secondsOf } from "./measure.js";

const IMAGE_MIB = [50, 1000];

const runs = [];
while (runs.length < Number(process.argv[2])) {
  runs.push([await measure(false), await measure(true)]);
  console.error(JSON.stringify(runs.at(-1)));
}
const row = (title, figure) => [
  title,
  ...[0, 1].map((side) => median(runs.map((run) => run[side][figure])).toFixed(1)),
];
console.log(formatTable([["", "WITHOUT", "WITH"], row("up, s", "up"), row("the nodes' memory, MiB", "memory")]));
console.log(`load's peak memory, for images of ${IMAGE_MIB.join(" and ")} MiB: ${runs[0][1].load.join(" and ")} MiB`);

async function measure(services) {
  const lab = await makeLab({ name: "bench", services, tools: services });
  try {
    const up = await secondsOf(() => lab.labwright(["up"], { reject: true }));
    const memory = await withGuests("bench", (guests) => Promise.all(Object.values(guests).map(anonymousMiB)));
    const load = [];
    for (const size of services && runs.length === 0 ? IMAGE_MIB : []) load.push(await peakOfLoad(lab, size));
    return { up, memory: sum(memory), load };
  } finally {
    await lab.labwright(["destroy", "--yes"]);
    lab.remove();
  }
}

/** Without the page cache, which the kernel takes back. */
async function anonymousMiB(guest) {
  const { stats } = (await guest.stats({ stream: false })).memory_stats;
  return (stats.anon ?? stats.total_rss) / 2 ** 20;
}

async function peakOfLoad(lab, size) {
  const file = openSync(join(lab.folder, "zeros"), "w");
  ftruncateSync(file, size * 2 ** 20);
  closeSync(file);
  const script = `tar -cf layer.tar zeros
    printf '{"architecture": "amd64", "os": "linux", "rootfs": {"type": "layers", "diff_ids": ["sha256:%s"]}}' $(sha256sum <layer.tar | cut -c-64) >config.json
    echo '[{"Config": "config.json", "RepoTags": ["zeros:${size}"], "Layers": ["layer.tar"]}]' >manifest.json
    tar -cf image.tar manifest.json config.json layer.tar`;
  await execa("sh", ["-ec", script], { cwd: lab.folder });
  return Math.round(await peakMiBOf(lab.spawnLabwright(["load", "image.tar"], { reject: true })));
}
