// Tells the files of other tools from a lab file, and from each other.
import { isPlainObject } from "es-toolkit/predicate";
import type { Path } from "../contracts/description.js";
import { valueAt } from "./paths.js";

export const FORMATS = {
  rke: "a cluster file of RKE",
  rancher: "Rancher's YAML of a cluster",
  ini: "an inventory of Ansible",
  yaml: "an inventory of Ansible",
};
export type Format = keyof typeof FORMATS;

const RKE_KEYS = ["services", "kubernetes_version", "ssh_key_path", "system_images", "cluster_name", "ssh_agent_auth"];
// The applied one comes first, since only it lists the nodes.
const RANCHER_ROOTS: Path[] = [
  ...[["status", "appliedSpec"], ["appliedSpec"], ["spec"], []].map((path) => [
    ...path,
    "rancherKubernetesEngineConfig",
  ]),
  ["rancher_kubernetes_engine_config"],
];

/** `value` is the text as YAML, if it can be read so. */
export function foreignFormatOf(text: string, value: unknown): Format | undefined {
  if (!isPlainObject(value)) return isIni(text) ? "ini" : undefined;
  if (rancherRootOf(value)) return "rancher";
  if ("name" in value || "apiVersion" in value) return undefined;
  const nodes: unknown[] = Array.isArray(value.nodes) ? value.nodes : [];
  // Docker Compose has services too, under names of the user's own.
  const isCompose =
    !("nodes" in value) &&
    isPlainObject(value.services) &&
    !Object.keys(value.services).some((name) => /^(kube|etcd$|scheduler$)/.test(name));
  if (isCompose) return undefined;
  if (RKE_KEYS.some((key) => key in value) || nodes.some((node) => valueAt(node, ["role"]))) return "rke";
  const isGroup = (group: unknown): boolean => isPlainObject(group) && ("hosts" in group || "children" in group);
  return Object.values(value).some(isGroup) ? "yaml" : undefined;
}

/** Whether a section's heading comes before any key of YAML. */
export function isIni(text: string): boolean {
  return /^[ \t]*(?:\[[\w.: -]+\](?:[ \t]*(?:#|$))|[\w-]+:(?:\s|$))/m.exec(text)?.[0].includes("[") ?? false;
}

/** Whether any line has a key that a lab file or an installer's file is known by. Otherwise its YAML is beside the point. */
export function hasKnownKey(text: string): boolean {
  const keys = [
    "name",
    "nodes",
    "target",
    "cluster",
    "all",
    "hosts",
    "children",
    "rancher_?kubernetes\\w*",
    ...RKE_KEYS,
  ];
  return new RegExp(`(?:^|[{,])[^\\S\\n]{0,80}["']?(?:${keys.join("|")})["']?[^\\S\\n]*:`, "im").test(text);
}

export function rancherRootOf(value: unknown): Path | undefined {
  return RANCHER_ROOTS.find((path) => isPlainObject(valueAt(value, path)));
}

/** Where rke keeps the state of a cluster file. */
export function stateFileOf(clusterFile: string): string {
  return clusterFile.replace(/(\.[^./\\]*)?$/, ".rkestate");
}
