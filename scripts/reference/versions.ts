import { groupBy } from "es-toolkit";
import { certManagerFor, LINES } from "../../engine/addons/plan/rancher-versions.js";
import { catalogue } from "../../engine/catalogue.js";
import type { KubernetesDescription } from "../../engine/contracts/description.js";
import { code, page, table } from "./markdown.js";

export function versionsPage(): string {
  const distros = catalogue.distros.flatMap(({ kind, kubernetes }) =>
    kubernetes
      ? [`## ${kind}`, table(["Minor", "Means", "On `local`", "Newest Docker"], rowsOf(kind, kubernetes))]
      : [],
  );
  const docker = catalogue.systems.map(({ name, docker }) => [code(name), docker[0] ?? "", docker.at(-1) ?? ""]);
  const rancher = LINES.map(({ version, newest }) => [version, `1.${newest}`, certManagerFor(`1.${newest}`)]);
  return page("Versions", [
    "Earlier patches can be named too. Later patches of RKE need a subscription to SUSE's RKE Extended Life.",
    ...distros,
    "## Docker",
    "These lists are built in, and have not been checked against Docker's repositories.",
    table(["System", "Oldest", "Newest"], docker),
    "## Rancher",
    "Rancher 2.11 is the last that runs on `rke`, or manages it.",
    table(["Rancher", "Newest Kubernetes", "cert-manager there"], rancher),
  ]);
}

function rowsOf(kind: string, distro: KubernetesDescription): string[][] {
  const { releases, defaultVersion } = distro;
  const bundled = catalogue.targets.flatMap(({ images }) => images?.distros[kind]?.versions ?? []);
  const usable = releases.filter(({ unavailable }) => !unavailable);
  return Object.entries(groupBy(usable, ({ version }) => version.split(".", 2).join("."))).map(([minor, all]) => [
    minor === defaultVersion ? `${minor}, the default` : minor,
    code(all.at(-1)?.name ?? ""),
    bundled.find((version) => version.startsWith(`${minor}.`)) ?? "",
    distro.dockerSeries?.(minor).at(-1) ?? "",
  ]);
}
