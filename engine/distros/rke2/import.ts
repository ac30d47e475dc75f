// From an inventory of RKE2 to a lab. Two sets of playbooks are common: rke2-ansible and ansible-role-rke2.
import { isEqual, isPlainObject, uniq } from "es-toolkit";
import type { Settings } from "../../contracts/description.js";
import type { Host, Inventory, Variables } from "../../import/ansible/inventory.js";
import {
  bastionOf,
  dropSharedFacts,
  firstOf,
  LOGIN_VARIABLES,
  loginOf,
  type Member,
  type OwnFacts,
} from "../../import/ansible/logins.js";
import type { Conversion, Converted, Importer } from "../../import/conversion.js";
import { labelsOf, placeHosts, stated } from "../../import/hosts.js";
import { checkSettings } from "./check-settings.js";
import { AGENT_KEYS } from "./settings.js";
import { releaseNamed } from "./versions.js";

const GROUPS = { server: ["rke2_servers", "masters"], agent: ["rke2_agents", "workers"] };
// Maps in the words of RKE2's config.yaml. A later one wins.
const CONFIGS = ["rke2_config", "cluster_rke2_config", "group_rke2_config", "host_rke2_config"];
/** Variables that stand for one key of config.yaml. */
const KEYS: Record<string, string> = {
  node_ip: "node-ip",
  node_name: "node-name",
  rke2_node_name: "node-name",
  node_labels: "node-label",
  k8s_node_label: "node-label",
  node_taints: "node-taint",
  rke2_cni: "cni",
  rke2_disable: "disable",
  rke2_cluster_cidr: "cluster-cidr",
  rke2_service_cidr: "service-cidr",
  rke2_cluster_domain: "cluster-domain",
  rke2_additional_sans: "tls-san",
  rke2_kube_apiserver_args: "kube-apiserver-arg",
  rke2_kube_controller_manager_arg: "kube-controller-manager-arg",
  rke2_kube_scheduler_arg: "kube-scheduler-arg",
  rke2_kube_proxy_arg: "kube-proxy-arg",
  rke2_kubelet_arg: "kubelet-arg",
};
const VERSIONS = ["rke2_install_version", "rke2_version", "install_rke2_version"];
const FACTS: OwnFacts = { internalAddress: ["node-ip"], publicAddress: [], label: ["node-name"] };
const OF_A_NODE = ["node-ip", "node-name", "node-label", "node-taint"];
// RKE2's own way to keep workloads off a server. In a lab, such a node is no worker.
const SERVER_ONLY = "CriticalAddonsOnly=true:NoExecute";

type Rke2Member = Member & { config: Variables };

export const importer: Importer = {
  fromInventory: (inventory, conversion) => (isOfRke2(inventory) ? labOf(inventory, conversion) : undefined),
};

function isOfRke2(inventory: Inventory): boolean {
  const isRke2 = (name: string): boolean => name.includes("rke2_");
  const hosts = [...inventory.hosts.values()].filter((host) => kindOf(inventory, host));
  return hosts.some((host) =>
    [...inventory.groupsOf(host).map(({ name }) => name), ...inventory.variablesOf(host).keys()].some(isRke2),
  );
}

function labOf(inventory: Inventory, conversion: Conversion): Converted {
  const { notes, name = "imported" } = conversion;
  const members = membersOf(inventory, conversion);
  const { nodes, login, domain } = placeHosts(members, name, notes);
  const target = stated({ kind: "existing", ...login, bastion: bastionOf(members, conversion) });
  const config = sharedConfig(members, conversion);
  const [pods, services] = ["cluster-cidr", "service-cidr"].map((key) => {
    const range = config.get(key)?.value;
    config.delete(key);
    return range === undefined ? undefined : [range].flat().map(String).join();
  });
  const network = stated({ domain, pods, services });
  const settings = passThrough(config, conversion);
  const { version, release } = versionOf(members, conversion);
  notes.throwProblems();
  const cluster = stated({ kind: "rke2", version, settings: Object.keys(settings).length > 0 ? settings : undefined });
  return {
    lab: { name, target, nodes, cluster, ...(Object.keys(network).length > 0 && { network }) },
    asWritten: { release, keys: {} },
  };
}

function kindOf(inventory: Inventory, host: Host): "server" | "agent" | undefined {
  const [groups, stated] = [inventory.groupsOf(host), inventory.variablesOf(host).get("rke2_type")?.value];
  if (stated === "server" || stated === "agent") return stated;
  return (["server", "agent"] as const).find((kind) => groups.some(({ name }) => GROUPS[kind].includes(name)));
}

function membersOf(inventory: Inventory, conversion: Conversion): Rke2Member[] {
  const found = [...inventory.hosts.values()].flatMap((host) => {
    const kind = kindOf(inventory, host);
    if (!kind) {
      const own = [...host.parents].map(({ name }) => name).join(", ");
      conversion.notes.leaveOut(`A host of the group ${own}`, "A lab has only servers and agents.", host.at);
      return [];
    }
    const variables = inventory.variablesOf(host);
    return { host, kind, variables, config: configOf(variables, kind, conversion) };
  });
  dropSharedFacts(
    found.map(({ config }) => ({ variables: config })),
    FACTS,
    conversion,
  );
  return found.map(({ host, kind, variables, config }) => {
    const listAt = (key: string): string[] => [config.get(key)?.value ?? []].flat().map(String);
    const isServerOnly = kind === "server" && listAt("node-taint").includes(SERVER_ONLY);
    return {
      ...loginOf(host, new Map([...variables, ...config]), FACTS, conversion),
      roles: [
        ...(kind === "server" ? (["etcd", "controlplane"] as const) : []),
        ...(isServerOnly ? [] : (["worker"] as const)),
      ],
      labels: labelsOf(listAt("node-label")),
      taints: listAt("node-taint").filter((taint) => !(isServerOnly && taint === SERVER_ONLY)),
      variables,
      config,
    };
  });
}

// The same for every host that has it from one place, which is how a value of a whole group is known.
const entries = new WeakMap<object, Variables>();

/** What the host's config.yaml would hold. */
function configOf(variables: Variables, kind: "server" | "agent", { notes }: Conversion): Variables {
  const config: Variables = new Map();
  const keys = { ...KEYS, [`rke2_${kind}_node_taints`]: "node-taint" };
  for (const [name, variable] of variables) {
    const key = Object.hasOwn(keys, name) ? keys[name] : undefined;
    const isRead =
      [...LOGIN_VARIABLES, ...VERSIONS, "rke2_type"].includes(name) || /^rke2_(server|agent)_node_taints$/.test(name);
    if (key) config.set(key, variable);
    else if (!isRead && !(CONFIGS.includes(name) && isPlainObject(variable.value)))
      notes.leaveOut(name, "It is for the playbooks, and Labwright installs RKE2 itself.", variable.at);
  }
  for (const variable of CONFIGS.flatMap((name) => variables.get(name) ?? [])) {
    const { value: map, at } = variable;
    const own =
      entries.get(variable) ??
      new Map(
        Object.entries(isPlainObject(map) ? map : {}).map(([key, value]) => [key, { value: value as unknown, at }]),
      );
    entries.set(variable, own);
    for (const entry of own) config.set(...entry);
  }
  return config;
}

/** A lab has one set of settings, and gives its agents those that are for them. */
function sharedConfig(members: Rke2Member[], { notes }: Conversion): Variables {
  const shared: Variables = new Map();
  for (const key of uniq(members.flatMap(({ config }) => [...config.keys()])).filter(
    (key) => !OF_A_NODE.includes(key),
  )) {
    const given = members
      .filter(({ roles }) => AGENT_KEYS.includes(key) || roles.includes("etcd"))
      .map(({ config }) => config.get(key));
    const [first] = given;
    if (first && given.every((other) => isEqual(other?.value, first.value))) shared.set(key, first);
    else
      notes.leaveOut(
        key,
        "It is not the same on all nodes, as a lab's settings are.",
        members.map(({ config }) => config.get(key)).find(Boolean)?.at,
      );
  }
  return shared;
}

function passThrough(config: Variables, { notes, secrets }: Conversion): Settings {
  const kept = [...config].flatMap(([key, { value, at }]): [string, unknown][] => {
    if (value === null || value === "") return [];
    const hidden = (): unknown => secrets.hide(value, [key], () => at);
    const [objection] = checkSettings({ [key]: value }, undefined);
    const reason =
      objection?.message ?? (JSON.stringify(value).includes("{{") ? "It is a template of Ansible's." : undefined);
    if (reason) notes.leaveOut(key, reason, at);
    return reason ? [] : [[key, hidden()]];
  });
  return Object.fromEntries(kept);
}

function versionOf(members: Member[], { notes }: Conversion): { version?: string; release?: string } {
  const named = members.map(({ variables }) => firstOf(variables, VERSIONS)).find(Boolean);
  const release = /^v?1\.\d+\.\d+\+rke2r\d+$/.exec(String(named?.value));
  if (!release) {
    notes.warn(
      "The file names no release of RKE2, so the lab has Labwright's default. See cluster.version.",
      named?.at,
    );
    return {};
  }
  if (releaseNamed(release[0])) return { version: release[0], release: release[0] };
  notes.warn(`RKE2 ${release[0]} cannot be installed, so the lab has Labwright's default.`, named?.at);
  return { release: release[0] };
}
