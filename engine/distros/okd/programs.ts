import { join } from "node:path";
import { outage } from "../../contracts/error.js";
import type { Context } from "../../contracts/events.js";
import type { Plan } from "../../contracts/plan.js";
import { checksumOf } from "../../workstation/checksums.js";
import { download } from "../../workstation/download.js";
import { getText } from "../../workstation/http.js";
import { cacheFolder } from "../../workstation/paths.js";
import { optionsOf } from "./options.js";

const RELEASES = "https://github.com/okd-project/okd/releases/download";
const ASSETS = { "openshift-install": "openshift-install-linux", oc: "openshift-client-linux" };

/** The verified archive of each program, by the program's name. They are for Linux, whatever the workstation is. */
export async function ensureArchives(plan: Plan, context: Context): Promise<Record<string, string>> {
  const release = `${optionsOf(plan).releaseUrl ?? RELEASES}/${plan.cluster.release}`;
  // Asked each time, so that an archive from another releaseUrl is not taken from the cache.
  const checksums = await getText(`${release}/sha256sum.txt`, context);
  const archives: Record<string, string> = {};
  for (const [program, prefix] of Object.entries(ASSETS)) {
    const asset = `${prefix}-${plan.cluster.release}.tar.gz`;
    const to = (archives[program] = join(cacheFolder(), "downloads", asset));
    const sha256 = checksumOf(asset, checksums);
    if (!sha256) {
      const [message, fix] = [
        `${release}/sha256sum.txt has no checksum for ${asset}.`,
        "Check cluster.version and cluster.releaseUrl.",
      ];
      throw outage("program.source", message, fix, program);
    }
    await download({ url: `${release}/${asset}`, sha256, to }, context);
  }
  return archives;
}
