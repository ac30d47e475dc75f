// The programs in the images that rke runs: conda-forge's builds for x86-64, and each project's own for arm64.
import { dirname, join, posix } from "node:path";
import { once } from "es-toolkit";
import type { Context } from "../../../contracts/events.js";
import { condaPackage, condaPin } from "../../../workstation/conda.js";
import { download } from "../../../workstation/download.js";
import { cacheFolder } from "../../../workstation/paths.js";
import { checksumFor } from "../../../workstation/pins.js";
import { ensureNodeProgram, sourcesOf } from "../../../workstation/programs/for-nodes.js";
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
  const clients = (["helm", "crictl"] as const).map((name): KitPackage => ({
    id: JSON.stringify(sourcesOf(name, cpu)),
    fetch: (context) => ensureNodeProgram(name, cpu, context),
  }));
  return [...(cpu === "x64" ? condaBuilds(kubernetes) : armReleases(kubernetes)), ...clients];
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
  const server = release(
    `https://dl.k8s.io/v${kubernetes}/kubernetes-server-linux-arm64.tar.gz`,
    `kubernetes-${kubernetes}-arm64`,
  );
  // The archive also holds images, which the kit has no use for.
  const unpacked = once(async (context: Context) => {
    const file = await server.fetch(context);
    const programs = KUBERNETES_PROGRAMS.map((name) => `kubernetes/server/bin/${name}`);
    const { extract } = await import("tar");
    await extract({ file, cwd: dirname(file), strip: 3, strict: true, preserveOwner: false }, programs);
    return dirname(file);
  });
  return [
    ...KUBERNETES_PROGRAMS.map((name) => ({
      id: `${server.id}#${name}`,
      fetch: async (context: Context) => join(await unpacked(context), name),
    })),
    release(`https://github.com/coredns/coredns/releases/download/v${COREDNS}/coredns_${COREDNS}_linux_arm64.tgz`),
    release(`https://github.com/traefik/traefik/releases/download/v${TRAEFIK}/traefik_v${TRAEFIK}_linux_arm64.tar.gz`),
  ];
}

/** `folder` keeps apart files whose names tell no version. */
function release(url: string, folder = ""): KitPackage {
  return {
    id: url,
    async fetch(context) {
      const to = join(cacheFolder(), "downloads", folder, posix.basename(url));
      await download({ url, to, ...(await checksumFor({ url, checksumsUrl: `${url}.sha256` }, context)) }, context);
      return to;
    },
  };
}
