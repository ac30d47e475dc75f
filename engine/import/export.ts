// Writes a lab as the plain file of its installer.
import { isPlainObject, omit } from "es-toolkit";
import type { Settings } from "../contracts/description.js";
import { LabError } from "../contracts/error.js";
import type { Plan } from "../contracts/plan.js";
import { carriedBy } from "./carrier.js";
import { readLabFile } from "../lab/load.js";
import { renderPlainClusterFile } from "../distros/rke/export.js";
import { renderPlainInventory } from "../distros/okd3/export.js";

export interface Exported {
  format: "rke" | "inventory";
  text: string;
  warnings: string[];
}

const ADDONS = ["rancher", "register", "charts", "manifests"];

export function exportLab(file: string, { withSecrets = false } = {}): Exported {
  let written: Settings = {};
  const { plan } = readLabFile(file)((settings) => (written = settings));
  const warnings = lossesOf(plan, written);
  if (plan.cluster.kind === "okd3") {
    const cluster = isPlainObject(written.cluster) ? omit(written.cluster, ["kind", "settings"]) : {};
    const text = renderPlainInventory(plan, { ...carriedBy(written, ["name", "registry"]), cluster });
    const own = "Labwright itself sets up the repositories and makes cluster.users, so the playbooks alone do neither.";
    return { format: "inventory", text, warnings: [...warnings, own] };
  }
  if (plan.cluster.kind !== "rke") {
    throw new LabError({
      category: "input",
      code: "export.no-format",
      subject: plan.name,
      message: `A cluster of kind ${plan.cluster.kind} has neither a cluster.yml nor an inventory.`,
      fix: "Export a lab of rke or okd3. `labwright plan --json` shows any lab as data.",
    });
  }
  const { text, hides } = renderPlainClusterFile(plan, carriedBy(written), withSecrets);
  if (hides) warnings.push("Secrets stay references, which rke cannot read. Use --with-secrets and -o FILE.");
  return { format: "rke", text, warnings };
}

function lossesOf({ target, nodes, cluster, registry }: Plan, written: Settings): string[] {
  const hasKey = (key: string): boolean => [target, target.bastion].some((map) => isPlainObject(map) && key in map);
  const lost = [
    ...ADDONS.filter((key) => written[key]),
    ...(nodes.some(({ roles }) => roles.length === 0) ? ["spare nodes"] : []),
    ...(cluster.kind === "okd3" && nodes.some((node) => node.labels ?? node.taints)
      ? ["the nodes' labels and taints"]
      : []),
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
