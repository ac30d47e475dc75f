import { cloneDeepWith, constantCase, isPlainObject, omit } from "es-toolkit";
import type { Settings } from "../../contracts/description.js";
import { clusterNodes, hostnameOf, type NodePlan, nodesIn, type Plan } from "../../contracts/plan.js";
import type { Secret } from "../../contracts/secret.js";
import { carriedBy, CARRIER_VARIABLE } from "../../import/carrier.js";
import type { Exporter } from "../../import/conversion.js";
import { loginOf, loginsOf } from "../../import/export-logins.js";
import { isSecret } from "../../workstation/secrets.js";
import { toGoYaml } from "../../workstation/yaml.js";
import { groupName, NODE_GROUPS } from "./inventory.js";
import { variablesOf, Verbatim } from "./variables.js";

// It passes through a URL's encoding unchanged.
const MARKER = /LabwrightSecret(\d+)End/g;

export const exporter: Exporter = (plan, written) => {
  const cluster = isPlainObject(written.cluster) ? omit(written.cluster, ["kind", "settings"]) : {};
  return {
    format: "inventory",
    text: renderPlainInventory(plan, { ...carriedBy(written, ["name", "registry"]), cluster }),
    lost: plan.nodes.some((node) => node.labels ?? node.taints) ? ["the nodes' labels and taints"] : [],
    warnings: ["Labwright itself sets up the repositories and makes cluster.users, so the playbooks alone do neither."],
  };
};

function renderPlainInventory(plan: Plan, carried: Settings): string {
  const { bastion } = loginsOf(plan);
  const group = (nodes: NodePlan[], variables: (node: NodePlan) => Settings = () => ({})): Settings => ({
    hosts: Object.fromEntries(nodes.map((node) => [hostnameOf(plan, node), variables(node)])),
  });
  const children = {
    nodes: group(clusterNodes(plan), (node) => hostVariables(plan, node)),
    masters: group(nodesIn(plan, "controlplane")),
    etcd: group(nodesIn(plan, "etcd")),
  };
  const vars = {
    ansible_become: true,
    ansible_ssh_common_args: bastion && `-o ProxyJump=${bastion.user}@${bastion.address}:${bastion.port}`,
    openshift_node_groups: NODE_GROUPS,
    ...exportedVariables(plan),
    [CARRIER_VARIABLE]: carried,
  };
  return toGoYaml({ all: { children: { OSEv3: { children, vars } } } });
}

/** The playbooks' variables, with a lookup of Ansible's in the place of each secret. */
export function exportedVariables(plan: Plan): Settings {
  const secrets: Secret[] = [];
  const marked = cloneDeepWith(plan, (value) =>
    isSecret(value) ? { value: `LabwrightSecret${secrets.push(value) - 1}End` } : undefined,
  );
  return cloneDeepWith(variablesOf(marked), (value) => {
    if (!(value instanceof Verbatim)) return undefined;
    return value.text.replace(MARKER, (marker, index: string) => {
      const filter = marker === value.text ? "" : " | urlencode";
      return `{{ ${lookupOf(secrets[Number(index)] as Secret)}${filter} }}`;
    });
  });
}

function lookupOf(secret: Secret): string {
  if ("file" in secret) return `lookup('file', ${JSON.stringify(secret.file)})`;
  return `lookup('env', '${"env" in secret ? secret.env : constantCase("config" in secret ? secret.config : "secret")}')`;
}

function hostVariables(plan: Plan, node: NodePlan): Settings {
  const { user, port, keyFile } = loginOf(plan, node);
  return {
    ansible_host: node.address,
    ansible_user: user,
    ansible_port: port,
    ansible_ssh_private_key_file: keyFile,
    openshift_node_group_name: groupName(node.roles),
    ...(node.address !== node.internalAddress && {
      openshift_ip: node.internalAddress,
      openshift_public_ip: node.address,
    }),
  };
}
