import { groupBy, uniq } from "es-toolkit";
import { isAddress } from "../../spec/ipv4.js";
import type { Cause, Finding } from "../cause.js";
import type { SeenNode } from "../evidence/seen.js";
import { ANY_POD, NO_NODE, together } from "./effects.js";

export const foreignAddress: Cause = {
  id: "identity.foreign-address",
  area: "identity",
  title: "A node does not have its internal address",
  explanation:
    "The other nodes are told to reach it at an address that is on none of its NICs, often a sample copied from documentation. rke then fails its port check and blames the firewall. No probe is sent to such an address. Where the node's only address is missing, a NAT device may own it, so that is a warning.",
  hint: "Compare the addresses in the lab file with `ip address` on each node.",
  hopelessIn: "install",
  leadsTo: together(NO_NODE, { here: ["identity"], anywhere: ["network.source-nat"] }),
  find: ({ nodes }) =>
    nodes.flatMap((node): Finding | [] => {
      const { name, address, internalAddress } = node.plan;
      const owned = node.addresses.filter(({ device }) => device !== "lo");
      if (owned.some((own) => own.address === internalAddress)) return [];
      const has = owned.map((own) => `${own.address} on ${own.device}`).join(", ");
      return {
        nodes: [name],
        problem: "the internal address belongs to no NIC of the node",
        evidence: [`${name} should have ${internalAddress}, and has ${has}`],
        fix: "Set `internalAddress` of NODES to the node's own address on the network that the nodes share, or leave it out.",
        warning: internalAddress === address,
      };
    }),
};

export const wrongNic: Cause = {
  id: "identity.wrong-nic",
  area: "ports",
  title: "Cluster traffic leaves by another NIC or address",
  explanation:
    "The node's route to its peers, or its overlay device, uses another address than its internal one. Peers' firewalls and etcd's certificates know only the internal address. This is common with two NICs, where flannel follows the default route.",
  hint: "Which address does each node send from? Ask `ip route get`.",
  hopelessIn: "install",
  leadsTo: together(NO_NODE, { anywhere: ["network.port-blocked", "network.overlay-blocked"] }),
  find: ({ nodes, mesh }) =>
    nodes.flatMap((node): Finding[] => {
      const { name, internalAddress } = node.plan;
      if (!node.addresses.some(({ address }) => address === internalAddress)) return [];
      const routed = mesh.probes
        .filter(({ from, source }) => from === name && source !== undefined && source !== internalAddress)
        .map(
          ({ to, source }) => `${name} sends to ${to} from ${source}, and its internal address is ${internalAddress}`,
        );
      const tunnelled = node.links
        .filter(
          ({ device, vxlan }) => /^flannel|calico$/.test(device) && vxlan?.local && vxlan.local !== internalAddress,
        )
        .map(
          ({ device, vxlan }) =>
            `${name}: ${device} sends from ${vxlan?.local}, and its internal address is ${internalAddress}`,
        );
      const problem = "cluster traffic leaves from another address than the internal one";
      const fix = routed.length
        ? "On NODES, route the other nodes through the NIC that has the internal address, or correct `internalAddress`."
        : "Name the internal NIC to the network plugin: `canal_iface` or `flannel_iface` in its options.";
      const evidence = [...routed, ...tunnelled];
      return evidence.length > 0 ? [{ nodes: [name], problem, evidence, fix }] : [];
    }),
};

export const duplicateMachine: Cause = {
  id: "identity.duplicate-machine",
  area: "identity",
  title: "Nodes share a machine ID or a product UUID",
  explanation:
    "Clones of one image that was not reset. systemd asks DHCP for an address by machine ID, so such nodes take each other's, and Weave names its peers by product UUID. With static addresses it is a warning.",
  hint: "Were the machines cloned? What should differ between clones?",
  find: ({ nodes }) =>
    Object.entries({ machineId: "machine ID", productUuid: "product UUID" }).flatMap(([question, noun]) =>
      sharing(nodes, question).map(([value, alike]) => ({
        nodes: alike.map(({ name }) => name),
        problem: `they have the same ${noun}`,
        evidence: [`The ${noun} is ${value}`],
        fix:
          question === "machineId"
            ? "On NODES, empty /etc/machine-id, run `systemd-machine-id-setup` and reboot."
            : "Give NODES a new BIOS UUID in the hypervisor.",
        warning: question !== "machineId" || !alike.some(hasDynamicAddress),
      })),
    ),
};

export const duplicateHostname: Cause = {
  id: "identity.duplicate-hostname",
  area: "identity",
  title: "Nodes share a hostname",
  explanation:
    "Where nodes are named by their hostname, they take each other's place. A name counts with or without its domain, and so do the one in /etc/hostname and the one that kubelet is told to use.",
  leadsTo: { anywhere: ["names.wrong-address", "node.not-ready", "nodes.ready", ...ANY_POD] },
  hint: "Ask each node for its name.",
  fixedByBaseline: true,
  find({ nodes, lab }, { namesNodes }) {
    const claims = nodes.flatMap((node) => {
      const others = node.wasAsked("otherNames")
        ? node.quote("otherNames", /\S/, 3).map((line) => line.replace(/^\S+ /, ""))
        : [];
      return [`the hostname is ${node.said("hostname")}`, ...others].map((line) => {
        const name = line.replace(/^.* /, "").toLowerCase();
        return { node: node.name, line, name: isAddress(name) ? name : name.replace(/\..*/, "") };
      });
    });
    return Object.values(groupBy(claims, ({ name }) => `=${name}`)).flatMap((alike): Finding[] => {
      const [sharers, name] = [uniq(alike.map(({ node }) => node)), alike[0]?.name];
      if (sharers.length < 2 || !name) return [];
      const evidence = alike.map(({ node, line }) => `${node}: ${line}`);
      const fix = "Give each of NODES its own name again, with `hostnamectl set-hostname`, and in kubelet's flags.";
      const kubelets = alike.filter(({ line }) => line.startsWith("kubelet "));
      const warning = namesNodes && !lab.installed && kubelets.length < 2;
      return [{ nodes: sharers, problem: `they are all called ${name}`, evidence, fix, warning }];
    });
  },
};

export const dynamicAddress: Cause = {
  id: "identity.dynamic-address",
  area: "identity",
  title: "An etcd node's address is a DHCP lease",
  explanation:
    "A member is known by its address, and drops out of the cluster when the lease changes. This is a warning, left out where `network.dhcp` says that the addresses are reserved.",
  hint: "Will each node have the same address after a reboot?",
  proof: "recording",
  find: ({ nodes, lab }) =>
    nodes
      .filter((node) => !lab.network.dhcp && node.plan.roles.includes("etcd") && hasDynamicAddress(node))
      .map(({ name }) => ({
        nodes: [name],
        problem: "the address is a DHCP lease",
        fix: "Make the address of NODES static, or reserve it on the DHCP server.",
        warning: true,
      })),
};

function hasDynamicAddress(node: SeenNode): boolean {
  return node.addresses.some(({ address, dynamic }) => dynamic && address === node.plan.internalAddress);
}

function sharing(nodes: SeenNode[], question: string): [string, SeenNode[]][] {
  const groups = groupBy(nodes, (node) => `=${node.said(question).toLowerCase()}`);
  return Object.entries(groups).flatMap(([key, alike]): [string, SeenNode[]][] =>
    key !== "=" && alike.length > 1 ? [[key.slice(1), alike]] : [],
  );
}
