import { uniqBy } from "es-toolkit";
import { KUBERNETES_VERSIONS } from "../../engine/targets/local/images/settings.js";
import type { Release } from "../../engine/workstation/pins.js";
import { helm, kubectl, pulumi, rke } from "../../engine/workstation/programs/definitions.js";
import { sourcesOf } from "../../engine/workstation/programs/for-nodes.js";

const CPUS = ["x64", "arm64"] as const;
const PLATFORMS = ["linux", "darwin", "win32"] as const;

/** Every program that a first start downloads, on any machine. */
export function firstDownloads(): Release[] {
  const sources = CPUS.flatMap((arch) => [
    ...sourcesOf("crictl", arch),
    ...PLATFORMS.flatMap((platform) => {
      const machine = { platform, arch };
      const clients = KUBERNETES_VERSIONS.map((version) => kubectl(machine, version));
      return [pulumi(machine), rke(machine), helm(machine), ...clients].flatMap((program) => program.sources);
    }),
  ]);
  return uniqBy(
    sources.filter((source) => source.kind === "release"),
    ({ url }) => url,
  );
}
