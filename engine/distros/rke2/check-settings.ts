// RKE2 skips a key that it does not know, with one line in a log that nobody reads.
import type { Finding, Settings } from "../../contracts/description.js";
import { checkFlags, COMPONENTS, type Flag } from "../../plan/kubernetes-flags.js";
import { isSecretReference } from "../../spec/secrets.js";
import { nearest, offerChoices } from "../../spec/suggest.js";
import { nodePortsOf } from "./ports.js";
import { choicesAt, listAt, pluginsOf, SERVER_KEYS } from "./settings.js";

const each = (keys: string, text: string): Record<string, string> =>
  Object.fromEntries(keys.split(" ").map((key) => [key, text]));

/** What the plan decides, each with the key of the lab file that it comes from. */
const OWNED = {
  ...each("node-name with-node-id node-ip advertise-address bind-address server", "nodes"),
  ...each("disable-etcd disable-apiserver disable-controller-manager disable-scheduler disable-agent", "roles"),
  ...each("service-cidr cluster-dns", "network.services"),
  "cluster-cidr": "network.pods",
};

const UNSUPPORTED = {
  ...each("token token-file agent-token agent-token-file", "Labwright makes the tokens, and keeps them as secrets"),
  ...each("data-dir config write-kubeconfig", "it moves files that Labwright reads"),
  ...each("cluster-reset cluster-reset-restore-path", "while it is there, RKE2 only resets etcd and exits"),
  "datastore-endpoint": "the gates prove RKE2's own etcd",
};

/** Where RKE's settings go, for a lab file that has changed its kind. */
const FROM_RKE: Record<string, string> = {
  network: "Use `cni` for the plugin.",
  ingress: "Use `ingress-controller`.",
  services: "Use `kubelet-arg`, `kube-apiserver-arg`, `etcd-arg` and their like.",
  authentication: "Use `tls-san` for more names.",
  ...each("addons addons_include", "Use the lab file's `manifests`."),
  private_registries: "Use the lab file's `registry`.",
};

const CHOICES = {
  cni: ["canal", "calico", "cilium", "flannel", "multus", "none"],
  "ingress-controller": ["ingress-nginx", "traefik", "none"],
};

export function checkSettings(settings: Settings, version: string | undefined): Finding[] {
  const findings = Object.keys(settings).flatMap((key) => checkKey(key, settings));
  const at = (key: string, message: string, fix: string): number => findings.push({ path: [key], message, fix });
  for (const [key, choices] of Object.entries(CHOICES)) {
    const unknown = choicesAt(settings, key).find((name) => !choices.includes(name));
    if (unknown !== undefined) at(key, `RKE2 has no ${key} "${unknown}".`, offerChoices(unknown, choices));
  }
  if (!/^(multus,)?(?!multus$)[^,]*$/.test(pluginsOf(settings).join())) {
    at("cni", "RKE2 takes one network plugin, with multus before it if wanted.", "Write it like [multus, canal].");
  }
  if (!nodePortsOf(settings)) {
    at(
      "service-node-port-range",
      "This names no ports, so the firewall cannot be opened.",
      "Write it like 30000-32767.",
    );
  }
  return [...findings, ...checkFlags(flagsIn(settings), version)];
}

function flagsIn(settings: Settings): Flag[] {
  return COMPONENTS.flatMap((component) =>
    listAt(settings, `${component}-arg`).flatMap((entry) => {
      const [, name, value = ""] = (typeof entry === "string" && /^-*([^=]+)(?:=(.*))?$/s.exec(entry)) || [];
      return name ? { component, name, value, path: [`${component}-arg`] } : [];
    }),
  );
}

function checkKey(key: string, settings: Settings): Finding[] {
  const found = (message: string, fix: string): Finding[] => [{ path: [key], message, fix }];
  const lookUp = (table: Record<string, string>): string | undefined =>
    Object.hasOwn(table, key) ? table[key] : undefined;
  const [owner, reason, successor] = [OWNED, UNSUPPORTED, FROM_RKE].map(lookUp);
  if (owner)
    return found(`Labwright sets RKE2's ${key} from the plan.`, `Remove it, and use the lab file's ${owner} instead.`);
  if (reason) return found(`${key} is not supported: ${reason}.`, "Remove it.");
  if (successor) return found(`${key} is a setting of rke, which RKE2 does not have.`, successor);
  if (!SERVER_KEYS.includes(key)) {
    const guess = nearest(key, SERVER_KEYS);
    const fix = guess ? `Did you mean "${guess}"?` : "Remove it, or see `rke2 server --help` for its name.";
    return found(`RKE2 has no setting "${key}", and would skip it.`, fix);
  }
  const isPlain = (value: unknown): boolean => typeof value !== "object" || isSecretReference(value);
  return listAt(settings, key).every(isPlain)
    ? []
    : found("RKE2 takes a value or a list of values here.", "Write a list, such as [name=value].");
}
