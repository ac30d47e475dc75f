// Programs that this machine fetches or builds, and that the nodes run.
import type { Context } from "../../contracts/events.js";
import { goArch, helm, kubectl, type Program, type Source } from "./definitions.js";
import { provide } from "./provide.js";

const CRICTL_VERSION = "1.34.0";

const built = (version: string, main: string, pins = "services"): Source => ({ kind: "go", version, main, pins });

const SOURCES = {
  kubectl: (arch, kubernetes) => kubectl({ platform: "linux", arch }, kubernetes).sources,
  helm: (arch) => helm({ platform: "linux", arch }).sources,
  crictl(arch) {
    const version = CRICTL_VERSION;
    const url = `https://github.com/kubernetes-sigs/cri-tools/releases/download/v${version}/crictl-v${version}-linux-${goArch(arch)}.tar.gz`;
    const release = { kind: "release", version, url, checksumsUrl: `${url}.sha256`, hasNoFolder: true } as const;
    return [release, built(version, "sigs.k8s.io/cri-tools/cmd/crictl", "crictl")];
  },
  // These three are built only where no registry answers. Otherwise the nodes pull their images.
  "local-path-provisioner": () => [built("0.0.37", "github.com/rancher/local-path-provisioner")],
  "metrics-server": () => [built("0.8.1", "sigs.k8s.io/metrics-server/cmd/metrics-server")],
  // Its advisories concern its service proxy and its router, and only its policy controller is run.
  "kube-router": () => [built("2.1.0", "github.com/cloudnativelabs/kube-router/v2/cmd/kube-router")],
} satisfies Record<string, (arch: NodeJS.Architecture, kubernetes?: string) => Source[]>;

export type NodeProgram = keyof typeof SOURCES;

export function sourcesOf(name: NodeProgram, cpu: NodeJS.Architecture, kubernetes?: string): Source[] {
  return SOURCES[name](cpu, kubernetes);
}

/** `machine` is what `uname -m` prints there. Returns the path in the cache. */
export function ensureNodeProgram(
  name: NodeProgram,
  machine: string,
  context: Context,
  kubernetes?: string,
): Promise<string> {
  const nodeCpu = /aarch64|arm64/.test(machine) ? "arm64" : "x64";
  const sources = sourcesOf(name, nodeCpu, kubernetes);
  // These are also part of the local images, which no setting leaves out.
  const isService = !["kubectl", "helm", "crictl"].includes(name);
  const program: Program = {
    ...{ name, nodeCpu, sources, wanted: "for the nodes", fits: () => true, versionArguments: [] },
    advice: `Connect this machine to the internet, or install Go so that Labwright can build it.${isService ? " Or set `services: false`." : ""}`,
  };
  return provide(program, context);
}
