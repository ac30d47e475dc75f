// rke ignores a key that it does not know, so a slip in cluster.settings would otherwise pass in silence.
import { isPlainObject } from "es-toolkit/predicate";
import type { Finding, Settings } from "../../contracts/description.js";
import { minorOf } from "../../contracts/plan.js";
import { checkFlags } from "../../plan/kubernetes-flags.js";
import { valueAt } from "../../spec/paths.js";
import { isSecretReference } from "../../spec/secrets.js";
import { nearest, offerChoices } from "../../spec/suggest.js";
import { flagsIn } from "./flags.js";
import { CLUSTER, NETWORK, SERVICES } from "./keys.js";
import { PORT_SETTINGS, portsAt } from "./ports.js";

/** The maps whose keys are checked. Deeper ones pass unchecked. */
const CHECKED = { "": CLUSTER, services: SERVICES, network: NETWORK };

/** What the plan decides, each with the key of the lab file that it comes from. */
const OWNED = {
  nodes: "nodes",
  kubernetes_version: "cluster.version",
  cluster_name: "name",
  bastion_host: "target.bastion",
  ssh_key_path: "target.keyFile",
  ssh_agent_auth: "target.keyFile, or none for ssh-agent,",
  "services.kube-api.service_cluster_ip_range": "network.services",
  "services.kube-controller.service_cluster_ip_range": "network.services",
  "services.kube-controller.cluster_cidr": "network.pods",
  "services.kubelet.cluster_dns_server": "network.services",
};

/** Settings under which `up` would not do what it says, each with the reason. */
const UNSUPPORTED = {
  prefix_path: "it moves the files that the gates read and `destroy` removes",
  rotate_certificates: "while it is there, rke only rotates certificates and skips every other change",
};

const PLUGINS = ["canal", "flannel", "calico", "weave", "aci", "none"];
const FIRST_MINOR_WITHOUT_WEAVE = 30;

export function checkSettings(settings: Settings, version: string | undefined): Finding[] {
  return [
    ...unknownKeys(settings),
    ...ownedKeys(settings),
    ...unsupportedKeys(settings),
    ...checkPlugin(settings, version),
    ...checkPorts(settings),
    ...checkAddons(settings),
    ...checkFlags(flagsIn(settings), version),
  ];
}

function unknownKeys(settings: Settings): Finding[] {
  return Object.entries(CHECKED).flatMap(([section, shapes]) => {
    const [parent, known] = [section ? [section] : [], Object.keys(shapes)];
    const map = valueAt(settings, parent) ?? {};
    if (!isPlainObject(map))
      return [{ path: parent, message: "rke expects a map here.", fix: `Its keys are: ${known.join(", ")}.` }];
    return Object.keys(map)
      .filter((key) => !known.includes(key))
      .map((key) => {
        const guess = nearest(key, known);
        const fix = guess ? `Did you mean "${guess}"?` : "Remove it, or see RKE's reference for its place.";
        return { path: [...parent, key], message: `rke has no setting "${key}" here, and would ignore it.`, fix };
      });
  });
}

function ownedKeys(settings: Settings): Finding[] {
  return Object.entries(OWNED)
    .filter(([key]) => valueAt(settings, key.split(".")) !== undefined)
    .map(([key, labKey]) => ({
      path: key.split("."),
      message: `Labwright sets rke's ${key} from the plan.`,
      fix: `Remove it, and use the lab file's ${labKey} instead.`,
    }));
}

function unsupportedKeys(settings: Settings): Finding[] {
  // `rke config` writes both, empty.
  return Object.entries(UNSUPPORTED)
    .filter(([key]) => settings[key] && settings[key] !== "/")
    .map(([key, reason]) => ({ path: [key], message: `${key} is not supported: ${reason}.`, fix: "Remove it." }));
}

function checkPlugin(settings: Settings, version: string | undefined): Finding[] {
  const path = ["network", "plugin"];
  const plugin = valueAt(settings, path) || "canal";
  const name = typeof plugin === "string" ? plugin : JSON.stringify(plugin);
  if (!PLUGINS.includes(name))
    return [{ path, message: `rke has no network plugin "${name}".`, fix: offerChoices(name, PLUGINS) }];
  if (name !== "weave" || !version || minorOf(version) < FIRST_MINOR_WITHOUT_WEAVE) return [];
  return [
    { path, message: `rke has no Weave for Kubernetes ${version}.`, fix: "Use canal, or Kubernetes 1.29 or older." },
  ];
}

function checkPorts(settings: Settings): Finding[] {
  return Object.entries(PORT_SETTINGS)
    .filter(([key]) => !portsAt(settings, key as keyof typeof PORT_SETTINGS))
    .map(([key, usual]) => ({
      path: key.split("."),
      message: "This names no port from 1 to 65535, so the firewall cannot be opened for it.",
      fix: `Write it like its default, ${usual}.`,
    }));
}

function checkAddons({ addons, addons_include: files }: Settings): Finding[] {
  const findings: Finding[] = [];
  if (typeof (addons ?? "") !== "string" && !isSecretReference(addons)) {
    findings.push({
      path: ["addons"],
      message: "rke expects the manifests as text.",
      fix: "Start them with `addons: |`.",
    });
  }
  if (files && !(Array.isArray(files) && files.every((file) => typeof file === "string"))) {
    const fix = "Write a list, such as [manifests/app.yaml].";
    findings.push({ path: ["addons_include"], message: "rke expects a list of files and URLs.", fix });
  }
  return findings;
}
