import type { Release } from "../../contracts/description.js";

const OLDEST_MINOR = 19;
// Kubernetes's minor version at OKD's x.0.
const KUBERNETES_AT: Record<string, number> = { 4: 13, 5: 36 };

/** Any release of 4.19 or later, and of 5, by its exact name. */
export function releaseNamed(name: string): Release | undefined {
  const [, version, major = "", minor] = /^(([45])\.(\d+)\.\d+)-okd-scos\.(?:ec\.)?\d+$/.exec(name) ?? [];
  if (!version || (major === "4" && Number(minor) < OLDEST_MINOR)) return undefined;
  return { version, name, kubernetes: `1.${Number(KUBERNETES_AT[major]) + Number(minor)}` };
}

/** What a minor version stands for. */
export const RELEASES = [
  "4.19.0-okd-scos.19",
  "4.20.0-okd-scos.17",
  "4.21.0-okd-scos.11",
  "4.22.0-okd-scos.7",
  "5.0.0-okd-scos.8",
].flatMap((name) => releaseNamed(name) ?? []);
