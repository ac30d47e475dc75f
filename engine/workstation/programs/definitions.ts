import { condaPins } from "../conda.js";

export type ProgramName = "pulumi" | "rke" | "kubectl" | "helm";

/** One way to get one version of a program. */
export type Source = { version: string } & (
  | { kind: "release"; url: string; checksumsUrl: string; hasNoFolder?: boolean }
  | { kind: "go"; main: string; versionVariable?: string; pins?: string }
  | { kind: "conda"; package: string }
);

export interface Program {
  name: string;
  /** Present if it is for the nodes, which run Linux on this CPU, and not for this machine. */
  nodeCpu?: string;
  /** The versions that fit, in words. */
  wanted: string;
  fits(version: string): boolean;
  versionArguments: string[];
  /** Best first. */
  sources: Source[];
  /** How to get it by hand. */
  advice: string;
}

export type Workstation = Pick<NodeJS.Process, "platform" | "arch">;

const PULUMI_VERSION = "3.248.0";
const RKE_VERSION = "1.8.14";
const HELM_VERSION = "3.19.0";
// The first that can label a release.
const OLDEST_HELM = "3.13.0";
const DEFAULT_KUBERNETES = "1.30.3";

export function pulumi({ platform, arch }: Workstation): Program {
  const version = PULUMI_VERSION;
  const release = `https://github.com/pulumi/pulumi/releases/download/v${version}`;
  const asset = `pulumi-v${version}-${goOs(platform)}-${arch}.${platform === "win32" ? "zip" : "tar.gz"}`;
  return {
    name: "pulumi",
    wanted: `${version} or a later 3.x`,
    fits: (found) => minorsAhead(found, version) >= 0,
    versionArguments: ["version"],
    sources: [
      {
        kind: "release",
        version,
        url: `${release}/${asset}`,
        checksumsUrl: `${release}/pulumi-${version}-checksums.txt`,
      },
      {
        kind: "go",
        version,
        main: "github.com/pulumi/pulumi/pkg/v3/cmd/pulumi",
        versionVariable: "github.com/pulumi/pulumi/sdk/v3/go/common/version.Version",
      },
    ],
    advice: "Install it from https://www.pulumi.com/docs/install/, or install Go so that Labwright can build it.",
  };
}

export function rke({ platform, arch }: Workstation): Program {
  const version = RKE_VERSION;
  const release = `https://github.com/rancher/rke/releases/download/v${version}`;
  // Only Linux has Arm builds. macOS and Windows run the x86-64 one in translation.
  const asset = executableName(`rke_${goOs(platform)}-${platform === "linux" ? goArch(arch) : "amd64"}`, platform);
  return {
    name: "rke",
    wanted: version,
    fits: (found) => found === version,
    versionArguments: ["--version"],
    sources: [
      { kind: "release", version, url: `${release}/${asset}`, checksumsUrl: `${release}/sha256sum.txt` },
      { kind: "go", version, main: "github.com/rancher/rke", versionVariable: "main.VERSION" },
    ],
    advice: `Put ${release}/${asset} on PATH as rke, or install Go so that Labwright can build it.`,
  };
}

export function kubectl({ platform, arch }: Workstation, version = DEFAULT_KUBERNETES): Program {
  const file = executableName("kubectl", platform);
  const url = `https://dl.k8s.io/release/v${version}/bin/${goOs(platform)}/${goArch(arch)}/${file}`;
  const skew = (found: string): number => Math.abs(minorsAhead(found, version));
  const fits = (found: string): boolean => skew(found) <= 1;
  const packaged = platform === "linux" ? Object.keys(condaPins("kubernetes-client", arch)).filter(fits) : [];
  const nearest = packaged.sort((a, b) => skew(a) - skew(b)).slice(0, 1);
  return {
    name: "kubectl",
    wanted: `within one minor version of ${version}`,
    fits,
    versionArguments: ["version", "--client"],
    sources: [
      { kind: "release", version, url, checksumsUrl: `${url}.sha256` },
      ...nearest.map((pinned): Source => ({ kind: "conda", version: pinned, package: "kubernetes-client" })),
    ],
    advice: "Install it from https://kubernetes.io/docs/tasks/tools/ and put it on PATH.",
  };
}

export function helm({ platform, arch }: Workstation): Program {
  const version = HELM_VERSION;
  const url = `https://get.helm.sh/helm-v${version}-${goOs(platform)}-${goArch(arch)}.${platform === "win32" ? "zip" : "tar.gz"}`;
  const packaged = platform === "linux" && version in condaPins("kubernetes-helm", arch);
  return {
    name: "helm",
    wanted: `${OLDEST_HELM} or a later 3.x`,
    fits: (found) => minorsAhead(found, OLDEST_HELM) >= 0,
    versionArguments: ["version", "--short"],
    sources: [
      { kind: "release", version, url, checksumsUrl: `${url}.sha256sum` },
      ...(packaged ? [{ kind: "conda", version, package: "kubernetes-helm" } as const] : []),
    ],
    advice: "Install it from https://helm.sh/docs/intro/install/ and put it on PATH.",
  };
}

export function executableName(name: string, platform: NodeJS.Platform = process.platform): string {
  return platform === "win32" ? `${name}.exe` : name;
}

export function fileOf({ name, nodeCpu }: Program): string {
  return nodeCpu ? name : executableName(name);
}

/** NaN, which fails every comparison, if the major versions differ. */
function minorsAhead(version: string, of: string): number {
  const [[major, minor], [otherMajor, otherMinor]] = [version.split("."), of.split(".")];
  return major === otherMajor ? Number(minor) - Number(otherMinor) : NaN;
}

function goOs(platform: NodeJS.Platform): string {
  return platform === "win32" ? "windows" : platform;
}

export function goArch(arch: string): string {
  return arch === "x64" ? "amd64" : arch;
}
