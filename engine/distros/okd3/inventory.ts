import type { ScalarTag } from "yaml";
import type { Settings } from "../../contracts/description.js";
import type { Role } from "../../contracts/plan.js";
import { toGoYaml } from "../../workstation/yaml.js";
import { KEY_FILE, KNOWN_HOSTS } from "./paths.js";
import type { Peer } from "./progress.js";
import { Verbatim } from "./variables.js";

export const SSH_OPTIONS = `-o UserKnownHostsFile=${KNOWN_HOSTS} -o StrictHostKeyChecking=yes -o IdentitiesOnly=yes`;

const LABELS = { controlplane: "master", infra: "infra", worker: "compute" } as const;
type Labelled = keyof typeof LABELS;

/** Upstream has no group for a master or an infra node that also computes. */
const GROUPS: Labelled[][] = [
  ...[["controlplane"], ["infra"], ["worker"], ["controlplane", "infra"], ["controlplane", "infra", "worker"]],
  ...[
    ["controlplane", "worker"],
    ["infra", "worker"],
  ],
] as Labelled[][];

export const NODE_GROUPS = GROUPS.map((roles) => ({
  name: groupName(roles),
  labels: roles.map((role) => `node-role.kubernetes.io/${LABELS[role]}=true`),
  edits: [],
}));

// PyYAML refuses some characters unless they are escaped, and does not join surrogates.
const unsafe: ScalarTag = {
  tag: "!unsafe",
  identify: (value) => value instanceof Verbatim,
  resolve: (text) => new Verbatim(text),
  stringify: ({ value }) =>
    JSON.stringify((value as Verbatim).text).replace(
      /[^ -~]/gu,
      (rare) => `\\U${rare.codePointAt(0)?.toString(16).padStart(8, "0")}`,
    ),
};

/** In YAML, which unlike INI has one way to quote. `joining` are the nodes of a scale-up. */
export function renderInventory(members: Peer[], joining: Peer[], variables: Settings): string {
  const withRole = (role: Role): Settings => ({
    hosts: Object.fromEntries(
      members.filter(({ roles }) => roles.includes(role)).map(({ hostname }) => [hostname, {}]),
    ),
  });
  const children = {
    masters: withRole("controlplane"),
    etcd: withRole("etcd"),
    nodes: nodeGroup(members),
    ...(joining.length > 0 && { new_nodes: nodeGroup(joining) }),
  };
  const vars = {
    ansible_become: true,
    ansible_ssh_private_key_file: KEY_FILE,
    ansible_ssh_common_args: SSH_OPTIONS,
    openshift_node_groups: NODE_GROUPS,
    ...variables,
  };
  return toGoYaml({ all: { children: { OSEv3: { children, vars } } } }, [unsafe]);
}

export function renderKnownHosts(peers: Peer[]): string {
  return peers
    .flatMap(({ internalAddress, port, hostKeys }) =>
      hostKeys.map((key) => `${port === 22 ? internalAddress : `[${internalAddress}]:${port}`} ${key}\n`),
    )
    .join("");
}

function nodeGroup(peers: Peer[]): Settings {
  const hosts = peers.map(({ hostname, address, internalAddress, port, user, roles }): [string, Settings] => [
    hostname,
    {
      ansible_host: internalAddress,
      ansible_port: port,
      ansible_user: user,
      openshift_node_group_name: groupName(roles),
      ...(address !== internalAddress && { openshift_public_ip: address }),
    },
  ]);
  return { hosts: Object.fromEntries(hosts) };
}

export function groupName(roles: Role[]): string {
  const labels = Object.entries(LABELS).flatMap(([role, label]) => (roles.includes(role as Role) ? [label] : []));
  return `node-config-${labels.length === 3 ? "all-in-one" : labels.join("-")}`;
}
