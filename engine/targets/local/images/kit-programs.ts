// The programs in the images that rke runs: conda-forge's builds for x86-64, and each project's own for arm64.
import { join, posix } from "node:path";
import { outage } from "../../../contracts/error.js";
import type { Context } from "../../../contracts/events.js";
import { checksumOf } from "../../../workstation/checksums.js";
import { condaPackage, condaPin } from "../../../workstation/conda.js";
import { download } from "../../../workstation/download.js";
import { getText } from "../../../workstation/http.js";
import { cacheFolder } from "../../../workstation/paths.js";
import type { Cpu } from "../cpu.js";

const COREDNS = "1.8.4";
const TRAEFIK = "3.7.1";
const KUBERNETES_PROGRAMS = [
  ...["kube-apiserver", "kube-controller-manager", "kube-scheduler"],
  ...["kube-proxy", "kubelet", "kubectl"],
];

export interface KitPackage {
  /** Changes when the content does. */
  id: string;
  /** Returns the path of the verified file, in the cache. */
  fetch(context: Context): Promise<string>;
}

export function kitPackages(kubernetes: string, cpu: Cpu): KitPackage[] {
  return cpu === "x64" ? condaBuilds(kubernetes) : armReleases(kubernetes);
}

function condaBuilds(kubernetes: string): KitPackage[] {
  const versions = {
    "kubernetes-server": kubernetes,
    "kubernetes-node": kubernetes,
    "kubernetes-client": kubernetes,
    coredns: COREDNS,
    traefik: TRAEFIK,
  };
  return Object.entries(versions).map(([name, version]) => ({
    id: condaPin(name, version, "x64").sha256,
    fetch: (context) => condaPackage(name, version, context, "x64"),
  }));
}

function armReleases(kubernetes: string): KitPackage[] {
  const traefik = `https://github.com/traefik/traefik/releases/download/v${TRAEFIK}/traefik_v${TRAEFIK}`;
  return [
    ...KUBERNETES_PROGRAMS.map((name) =>
      release(`https://dl.k8s.io/release/v${kubernetes}/bin/linux/arm64/${name}`, `kubernetes-${kubernetes}-arm64`),
    ),
    release(`https://github.com/coredns/coredns/releases/download/v${COREDNS}/coredns_${COREDNS}_linux_arm64.tgz`),
    release(`${traefik}_linux_arm64.tar.gz`, "", `${traefik}_checksums.txt`),
  ];
}

/** `folder` keeps apart files whose names tell no version. */
function release(url: string, folder = "", checksumsUrl = `${url}.sha256`): KitPackage {
  const asset = posix.basename(url);
  return {
    id: url,
    async fetch(context) {
      const sha256 = checksumOf(asset, await getText(checksumsUrl, context));
      if (!sha256) {
        const message = `${checksumsUrl} has no checksum for ${asset}.`;
        const fix = "Check whether a proxy answers in the server's place.";
        throw outage("download.checksum", message, fix, asset);
      }
      const to = join(cacheFolder(), "downloads", folder, asset);
      await download({ url, sha256, to }, context);
      return to;
    },
  };
}
