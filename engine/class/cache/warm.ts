import { readFileSync } from "node:fs";
import { uniq } from "es-toolkit";
import { CACHE_FOLDER } from "../../baseline/steps/image-cache.js";
import { kubernetesOf, loadDistro } from "../../catalogue.js";
import { outage } from "../../contracts/error.js";
import { progress, warn, type Context } from "../../contracts/events.js";
import { listOf } from "../../contracts/phrases.js";
import { IMAGE_CACHE_PORT, type Plan } from "../../contracts/plan.js";
import { scriptCommand } from "../../host/commands.js";
import { streamLines } from "../../host/lines.js";
import { withFleet } from "../../lab/fleet.js";
import type { Lab } from "../../lab/lab.js";
import { isOnHub } from "../../plan/hub-pulls.js";
import { serviceImages } from "../../services/plan.js";
import { packagePath } from "../../workstation/paths.js";

/** Fetches what the seats will pull first. One that cannot be had is left for the seat that needs it to name. */
export async function warmCache(cache: Lab, seat: Plan, context: Context): Promise<void> {
  const { install } = await loadDistro(seat.cluster.kind);
  const own = kubernetesOf(seat.cluster.kind)?.hubPulls?.(seat)
    ? await (install.usedImages ?? install.images)(seat, context)
    : [];
  const images = uniq(
    [...own, ...serviceImages(seat).map(({ image }) => image), seat.gates.image].filter(isOnHub).map(nameOnHub),
  );
  const python = 'exec "$(command -v python3 || command -v python)" - "$@"';
  const command = scriptCommand(python, [`${IMAGE_CACHE_PORT}`, CACHE_FOLDER, ...images]);
  const input = readFileSync(packagePath("probes", "warm-cache.py"), "utf8");
  const failures: string[] = [];
  let last = "";
  const exitCode = await withFleet(cache, ({ hosts }) =>
    streamLines(hosts.get(cache.plan.name), command, { input, signal: context.signal }, (line) => {
      if (line.startsWith("!")) failures.push(line.slice(1));
      else progress(context, `fetching ${(last = line)}`);
    }),
  );
  if (failures.length > 0) warn(context, `The image cache could not fetch ${listOf(failures, "; ")}`);
  if (exitCode === 0) return;
  throw outage(
    "cache.down",
    `The image cache ${cache.plan.name} does not work: ${last}`,
    "Check that it reaches Docker Hub, or set `proxy`. With `imageCache: false`, the seats pull directly.",
    cache.plan.name,
  );
}

function nameOnHub(image: string): string {
  const name = image.replace(/^docker\.io\//, "");
  return `${name.includes("/") ? "" : "library/"}${name}${/[:@]/.test(name) ? "" : ":latest"}`;
}
