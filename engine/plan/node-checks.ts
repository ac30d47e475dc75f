import { clusterNodes, type NetworkPlan, type NodePlan, nodesIn, taintsOf } from "../contracts/plan.js";
import type { Draft } from "../spec/draft.js";
import type { Findings } from "../spec/findings.js";
import { contains, toRange } from "../spec/ipv4.js";
import type { NodeSpec } from "../spec/node-schema.js";
import { listOf } from "../spec/suggest.js";
import { checkInSubnet } from "./network.js";

export const LOGIN_KEYS = ["port", "user", "keyFile", "hostKey"] as const;
const LONGEST_NAME = 63;

interface Layout {
  draft: Draft;
  network: NetworkPlan;
  specs: NodeSpec[];
  nodes: NodePlan[];
}

export function checkNodes(layout: Layout, findings: Findings): void {
  checkAbilities(layout, findings);
  checkRequiredKeys(layout, findings);
  checkNames(layout, findings);
  checkDuplicateAddresses(layout, findings);
  checkAddressRanges(layout, findings);
  checkRoles(layout, findings);
  checkTaints(layout, findings);
}

function checkTaints({ draft, nodes }: Layout, findings: Findings): void {
  nodes.forEach((node, index) => {
    for (const [again] of duplicates(taintsOf(node).map(({ key, effect }) => `${key}:${effect}`))) {
      const message = "The node has a taint with this key and effect already.";
      findings.refuse({ path: ["nodes", index, "taints", again], message, fix: "Keep one of the two." });
    }
  });
  const role = nodes.some(({ roles }) => roles.includes("infra")) ? "infra" : "worker";
  const index = nodes.findIndex(({ roles }) => roles.includes(role));
  if (!draft.distro.kubernetes || index < 0 || nodes.some(({ ingress }) => ingress)) return;
  const message = `Every ${role} node is tainted, so the ingress controller can run on none.`;
  findings.refuse(
    { path: ["nodes", index, "taints"], message, fix: "Leave one of them without a taint." },
    "cluster.kind",
  );
}

function checkAbilities({ draft: { target }, specs }: Layout, findings: Findings): void {
  const unusable: (keyof NodeSpec)[] = [
    ...(target.can.internalAddresses ? [] : (["internalAddress"] as const)),
    ...(target.can.dhcp ? [] : (["mac"] as const)),
    ...(target.can.nodeLogins ? [] : LOGIN_KEYS),
  ];
  specs.forEach((spec, index) => {
    for (const key of unusable.filter((name) => spec[name] !== undefined)) {
      const path = ["nodes", index, key];
      const message = `Nodes of the ${target.kind} target cannot have their own ${key}.`;
      findings.refuse({ path, atKey: true, message, fix: "Remove it, or choose another target." }, "target.kind");
      findings.markBroken(path);
    }
  });
}

function checkRequiredKeys({ draft, network, specs }: Layout, findings: Findings): void {
  const require = (key: "address" | "mac", reason: string, example: string): void => {
    if (!Array.isArray(draft.nodes)) {
      const fix = `List the nodes, such as nodes: [{${key}: "${example}"}].`;
      return findings.refuse({ path: ["nodes"], message: `${reason}.`, fix }, "target.kind");
    }
    specs.forEach((spec, index) => {
      if (spec[key] !== undefined) return;
      const [message, fix] = [`${reason}, and this node has none.`, `Add it, such as ${key}: "${example}".`];
      findings.refuse({ path: ["nodes", index, key], message, fix }, "target.kind");
    });
  };
  if (draft.target.network.kind === "given") {
    require("address", `The ${draft.target.kind} target needs each node's address`, "192.0.2.11");
  }
  if (network.dhcp && draft.target.can.dhcp) {
    require("mac", "DHCP needs the MAC address of each node's reservation", "00:50:56:00:00:11");
  }
}

function checkNames({ draft, specs, nodes }: Layout, findings: Findings): void {
  const known = nodes.map(({ name, kubernetesName }) => kubernetesName ?? name);
  const shared = duplicates(known).flatMap((pair) => pair.find((index) => specs[index]?.kubernetesName) ?? []);
  const { renamesNodes } = draft.distro.kubernetes ?? {};
  for (const index of renamesNodes ? shared : specs.keys()) {
    if (!specs[index]?.kubernetesName) continue;
    const message = renamesNodes ? "Another node has this name too." : "Only nodes of rke can have one.";
    findings.refuse({ path: ["nodes", index, "kubernetesName"], message, fix: "Remove it." }, "cluster.kind");
  }
  const tooLong = nodes.find(({ name }) => name.length > LONGEST_NAME);
  if (tooLong) {
    const message = `The node name ${tooLong.name} is longer than ${LONGEST_NAME} characters.`;
    findings.refuse({ path: ["name"], message, fix: "Shorten the lab's name." }, "nodes.name");
  }
  for (const [index, first] of duplicates(nodes.map(({ name }) => name))) {
    // A default name follows from the node's place, so the name that was written is the one to change.
    const [blamed, other] = specs[index]?.name ? [index, first] : [first, index];
    const message = `The name ${nodes[index]?.name} is a duplicate: nodes[${other}] has it too.`;
    const finding = { path: ["nodes", blamed, "name"], message, fix: "Give each node its own name." };
    findings.refuse(finding, ...(specs[other]?.name ? [] : ["name", "nodes.name"]));
  }
}

function checkDuplicateAddresses({ specs }: Layout, findings: Findings): void {
  const refuse = (index: number, key: keyof NodeSpec, value: string | undefined, first: number): void => {
    const path = ["nodes", index, key];
    const message = `${value} is a duplicate: nodes[${first}] has it too.`;
    findings.refuse({ path, message, fix: `Give each node its own ${key}.` });
    findings.markBroken(path);
  };
  for (const [index, first] of duplicates(specs.map(({ mac }) => mac))) refuse(index, "mac", specs[index]?.mac, first);

  // Nodes behind one forwarding address are told apart by their SSH port and their internal address.
  const logins = specs.map(({ address, port }) => address && `${address}:${port}`);
  for (const [index, first] of duplicates(logins)) refuse(index, "address", specs[index]?.address, first);
  const internal = specs.map(({ address, internalAddress }) => internalAddress ?? address);
  for (const [index, first] of duplicates(internal)) {
    refuse(index, specs[index]?.internalAddress ? "internalAddress" : "address", internal[index], first);
  }
}

function checkAddressRanges({ draft, network, specs }: Layout, findings: Findings): void {
  const planned = draft.target.network.kind !== "given";
  const clusterRanges = draft.distro.kubernetes && !planned ? (["pods", "services"] as const) : [];
  specs.forEach((spec, index) => {
    for (const key of ["address", "internalAddress"] as const) {
      const [address, path] = [spec[key], ["nodes", index, key]];
      if (!address) continue;
      const onSubnet = planned || key === "internalAddress" || !spec.internalAddress;
      if (network.subnet && onSubnet) checkInSubnet(address, network.subnet, path, findings);
      if (planned && address === network.gateway) {
        const finding = { path, message: `${address} is the gateway's address.`, fix: "Choose another address." };
        findings.refuse(finding, "network.gateway", "network.subnet", "target.kind");
      }
      for (const range of clusterRanges.filter((name) => contains(toRange(network[name]), address))) {
        const message = `${address} overlaps network.${range}, which is ${network[range]}.`;
        findings.refuse(
          { path, message, fix: `Set network.${range} to a range apart from the nodes.` },
          `network.${range}`,
        );
      }
    }
  });
}

function checkRoles({ draft, network, nodes }: Layout, findings: Findings): void {
  if (!draft.distro.kubernetes) return;
  const missing = draft.distro.kubernetes.needs.filter((group) => nodesIn({ nodes }, group).length === 0);
  if (missing.length > 0) {
    const message = `No node has the role ${listOf(missing, "or")}, which a cluster of ${draft.distro.kind} needs.`;
    const fix = `Add ${listOf(missing, "and")} to the roles of at least one node.`;
    findings.refuse({ path: ["nodes"], message, fix }, "nodes.roles", "cluster.kind");
  }
  const members = nodesIn({ nodes }, "etcd").length;
  if (members % 2 === 0) {
    findings.warn(
      `etcd has ${members} members. An even number survives no more failures than ${members - 1}: use an odd one.`,
    );
  }
  const room = 2 ** (24 - toRange(network.pods).prefix);
  if (clusterNodes({ nodes }).length > room) {
    findings.warn(`network.pods has a /24 for only ${room} nodes, so the others will run no pods. Use a larger range.`);
  }
}

/** For each value seen before: its index, and the index where it was first seen. */
function duplicates(values: (string | undefined)[]): [number, number][] {
  const seen = new Map<string, number>();
  return values.flatMap((value, index): [number, number][] => {
    if (value === undefined) return [];
    const first = seen.get(value);
    if (first !== undefined) return [[index, first]];
    seen.set(value, index);
    return [];
  });
}
