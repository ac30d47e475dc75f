// Which hosts of an inventory make the cluster, their roles, and how to log in to them.
import { isPlainObject, mapValues, omitBy } from "es-toolkit";
import { type Role, ROLES } from "../../../contracts/plan.js";
import { valueAt } from "../../../spec/paths.js";
import type { Inventory, Variables } from "../../../import/ansible/inventory.js";
import {
  dropSharedFacts,
  LOGIN_VARIABLES,
  loginOf,
  type Member,
  type OwnFacts,
} from "../../../import/ansible/logins.js";
import { readLiteral } from "../../../import/ansible/python-literal.js";
import type { Conversion } from "../../../import/conversion.js";
import { labelsOf } from "../../../import/hosts.js";
import type { Notes } from "../../../import/notes.js";

const GROUPS = ["masters", "etcd", "nodes"];
const FACTS: OwnFacts = {
  internalAddress: ["openshift_ip"],
  publicAddress: ["openshift_public_ip"],
  label: ["openshift_kubelet_name_override", "openshift_hostname"],
};
const ROLE_LABEL = /^node-role\.kubernetes\.io\/(master|infra|compute)$/;

/** Those that are read here, or that a lab needs no word for. */
export const HOST_VARIABLES = [
  ...[...LOGIN_VARIABLES, ...Object.values(FACTS).flat()],
  ...["openshift_node_group_name", "openshift_node_labels", "openshift_node_groups", "openshift_schedulable"],
];

/** Other installers' inventories have the groups `etcd` and `masters` too. */
export function isOfOpenShift(inventory: Inventory): boolean {
  const hosts = [...inventory.hosts.values()];
  const groups = new Set(hosts.flatMap((host) => inventory.groupsOf(host).map(({ name }) => name)));
  const hasVariable = (): boolean =>
    hosts.some((host) => [...inventory.variablesOf(host).keys()].some((name) => name.startsWith("openshift_")));
  if (!GROUPS.some((name) => groups.has(name))) return false;
  return inventory.groups.has("OSEv3") || (groups.has("masters") && groups.has("nodes")) || hasVariable();
}

export function membersOf(inventory: Inventory, conversion: Conversion): Member[] {
  const { notes } = conversion;
  const found = [...inventory.hosts.values()].flatMap((host) => {
    const groups = inventory.groupsOf(host).map(({ name }) => name.replace(/^new_/, ""));
    if (GROUPS.some((name) => groups.includes(name))) return [{ host, groups, variables: inventory.variablesOf(host) }];
    const own = [...host.parents].map(({ name }) => name).join(", ");
    notes.leaveOut(`A host of the group ${own}`, "A lab has only masters, etcd and nodes.", host.at);
    return [];
  });
  // Before 3.7, a master ran etcd unless others did.
  const etcdGroup = found.some(({ groups }) => groups.includes("etcd")) ? "etcd" : "masters";
  dropSharedFacts(found, FACTS, conversion);
  return found.map(({ host, groups, variables }) => {
    const roles: Role[] = [
      ...(groups.includes(etcdGroup) ? (["etcd"] as const) : []),
      ...(groups.includes("masters") ? (["controlplane"] as const) : []),
      ...(groups.includes("nodes") ? podRolesOf(variables, groups.includes("masters"), notes) : []),
    ];
    const login = loginOf(host, variables, FACTS, conversion);
    return { ...login, roles: ROLES.filter((role) => roles.includes(role)), labels: ownLabelsOf(variables), variables };
  });
}

/** A node group's labels say what runs there. Before 3.10, the node's own did. */
function podRolesOf(variables: Variables, isMaster: boolean, notes: Notes): Role[] {
  const [group, old] = [variables.get("openshift_node_group_name"), variables.get("openshift_node_labels")];
  const definition = nodeGroupOf(variables);
  if (definition) {
    if ([valueAt(definition, ["edits"]) ?? []].flat().length > 0)
      notes.leaveOut(
        "The edits of openshift_node_groups",
        "The lab defines the node groups.",
        variables.get("openshift_node_groups")?.at,
      );
    return rolesIn(
      [valueAt(definition, ["labels"])]
        .flat()
        .map(String)
        .filter((label) => label.startsWith("node-role."))
        .join(),
    );
  }
  if (group) {
    const name = String(group.value);
    if (name.endsWith("-crio")) notes.leaveOut("CRI-O", "The lab's nodes run Docker.", group.at);
    if (/^node-config-(master|infra|compute|all-in-one)\b/.test(name)) return rolesIn(name);
    notes.warn("This node group is not defined, so the node gets the usual role.", group.at);
  }
  if (old && /(region|role)\W+infra|\/infra/.test(JSON.stringify(old.value))) return ["infra"];
  return !isMaster || /^(true|yes)$/i.test(String(variables.get("openshift_schedulable")?.value)) ? ["worker"] : [];
}

function nodeGroupOf(variables: Variables): unknown {
  const [name, defined] = ["openshift_node_group_name", "openshift_node_groups"].map(
    (key) => variables.get(key)?.value,
  );
  return Array.isArray(defined) ? defined.find((each) => valueAt(each, ["name"]) === name) : undefined;
}

function ownLabelsOf(variables: Variables): Record<string, string> {
  const written = variables.get("openshift_node_labels")?.value;
  const old = typeof written === "string" ? readLiteral(written) : written;
  const labels = {
    ...(isPlainObject(old) && mapValues(old, String)),
    ...labelsOf([valueAt(nodeGroupOf(variables), ["labels"]) ?? []].flat()),
  };
  return omitBy(labels, (_value, key) => ROLE_LABEL.test(String(key))) as Record<string, string>;
}

function rolesIn(words: string): Role[] {
  return [
    ...(/infra|all-in-one/.test(words) ? (["infra"] as const) : []),
    ...(/compute|all-in-one/.test(words) ? (["worker"] as const) : []),
  ];
}
