// Writes a lab as the plain file of its installer.
import { isPlainObject } from "es-toolkit";
import { distros } from "../catalogue.js";
import type { Settings } from "../contracts/description.js";
import { refusal } from "../contracts/error.js";
import type { Plan } from "../contracts/plan.js";
import { readLabFile } from "../lab/load.js";
import type { Exported } from "./conversion.js";

const ADDONS = ["rancher", "register", "charts", "manifests"];

export async function exportLab(file: string, { withSecrets = false } = {}): Promise<Exported> {
  let written: Settings = {};
  const { plan } = readLabFile(file)((settings) => (written = settings));
  const loaded = await distros.find(({ kind }) => kind === plan.cluster.kind)?.loadExporter?.();
  if (!loaded) {
    const kinds = distros.filter((distro) => "loadExporter" in distro).map(({ kind }) => kind);
    const message = `A cluster of kind ${plan.cluster.kind} has neither a cluster.yml nor an inventory.`;
    const fix = `Export a lab of ${kinds.join(" or ")}. \`labwright plan --json\` shows any lab as data.`;
    throw refusal("export.no-format", message, fix, plan.name);
  }
  const { lost = [], warnings, ...exported } = loaded.exporter(plan, written, withSecrets);
  return { ...exported, warnings: [...lossesOf(plan, written, lost), ...warnings] };
}

function lossesOf({ target, nodes, cluster, registry }: Plan, written: Settings, ofFormat: string[]): string[] {
  const hasKey = (key: string): boolean => [target, target.bastion].some((map) => isPlainObject(map) && key in map);
  const lost = [
    ...ADDONS.filter((key) => written[key]),
    ...(nodes.some(({ roles }) => roles.length === 0) ? ["spare nodes"] : []),
    ...ofFormat,
    ...(hasKey("hostKey") || nodes.some(({ ssh }) => ssh?.hostKey) ? ["host keys"] : []),
    ...(hasKey("passphrase") ? ["the key's passphrase, so load the key into ssh-agent"] : []),
    ...(cluster.options?.adopt ? ["cluster.adopt, whose state is that of the day of adoption"] : []),
    ...(registry?.caFile ? ["registry.caFile"] : []),
  ];
  return [
    ...(lost.length > 0 ? [`The file has no place for: ${lost.join("; ")}.`] : []),
    ...(target.kind === "existing"
      ? []
      : [`The file has no key for machines of ${target.kind}, so it uses ssh-agent.`]),
  ];
}
