import { groupBy, minBy, uniq } from "es-toolkit";
import { listOf } from "../../contracts/phrases.js";
import { SUPERVISOR, usesCalico, type PortRule } from "../../contracts/plan.js";
import { blamePairs } from "../../gates/blame.js";
import { isIngressController } from "../../kubernetes/pods.js";
import type { Cause, Effects, Finding } from "../cause.js";
import type { Holder, Probe } from "../evidence/evidence.js";
import type { SeenEvidence, SeenNode } from "../evidence/seen.js";
import { NO_API_SERVER, NO_CLUSTER, NO_ETCD_MEMBER, NO_KUBELET, NO_NODE, NO_POD_NETWORK, together } from "./effects.js";

const IN_CONTAINER = /[0-9a-f]{64}(\.scope)?(\/container)?$/;
const VXLAN_BYTES = 50;

export const portInUse: Cause = {
  id: "network.port-in-use",
  area: "ports",
  title: "Something else holds a port of the table",
  explanation:
    "A web server, or Rancher's own container, holds a port that the cluster needs, and the service that should have it crashes. On a node that runs the cluster, its own containers are expected there.",
  hint: "Who listens on the port? Ask `ss -lntup`.",
  hopelessIn: "install",
  find({ nodes, mesh, lab }) {
    const findings = nodes.flatMap((node) =>
      mesh.holders
        .filter((holder) => holder.node === node.name && isStranger(holder, node, lab.own?.processes))
        .map((holder) => ({
          holder,
          row: lab.ports.find(({ protocol, port }) => protocol === holder.protocol && port === holder.port),
        })),
    );
    return findings.flatMap(({ holder: { node, protocol, port, process, cgroup }, row }): Finding | [] => {
      if (!row || isOptional(row)) return [];
      return {
        nodes: [node],
        problem: `${process ?? "the kernel"} holds ${port}/${protocol} (${row.purpose})`,
        evidence: [
          `${node}: ${process ? `${process} runs in ${cgroup}` : "no process owns the socket, so it is a tunnel device's"}`,
        ],
        fix: `Stop it on NODES, or move it to another port.`,
        leadsTo: together(effectsOf(row), { here: ["pod.crash-loop", "service.crashing"] }),
      };
    });
  },
};

export const portBlocked: Cause = {
  id: "network.port-blocked",
  area: "ports",
  title: "A port of the table is blocked",
  explanation:
    "A probe between two nodes did not arrive, or its reply did not. This holds whatever drops it: ufw, firewalld, nftables, iptables or the network, in either direction. The node at fault is the one that all failed pairs share. rke's own check misses this, because Docker's published ports bypass the firewall. NodePorts and `firewall.open` only warn. On a node of a cluster, the ingress ports count only once its controller is ready.",
  hint: "Try each port of `labwright plan` from one node to another.",
  hopelessIn: "install",
  find: (seen) => blockedPorts(seen, (row) => !isOverlay(row) && row.purpose !== SUPERVISOR),
};

export const overlayBlocked: Cause = {
  id: "network.overlay-blocked",
  area: "ports",
  title: "The overlay's port is blocked",
  explanation:
    "Pods on different nodes reach each other through UDP 8472, or IP protocol 4. With that blocked, rke succeeds and every node is Ready, but DNS and ingress work only on the node where the pod happens to run. Some NSX and ESXi set-ups drop it with no firewall in the guest.",
  hint: "Do pods on different nodes reach each other? What carries their packets?",
  hopelessIn: "install",
  find: (seen) => blockedPorts(seen, isOverlay),
};

export const narrowPath: Cause = {
  id: "network.mtu",
  area: "ports",
  title: "Full-size packets are lost",
  explanation:
    "Small packets pass, so ping, SSH and port checks work, but TLS handshakes and large replies hang. The path is narrower than the NICs' MTU and does not say so, or the overlay's MTU leaves no room for its 50 bytes of headers.",
  hint: "Small things work, and large ones hang. Try `ping -M do -s` with several sizes.",
  hopelessIn: "install",
  leadsTo: together(NO_CLUSTER, NO_POD_NETWORK, NO_KUBELET),
  find(seen) {
    const narrow = seen.mesh.probes.filter(({ outcome }) => outcome === "small");
    const largest = minBy(narrow, (probe) => probe.largest ?? Infinity)?.largest;
    const lost: Finding = {
      nodes: culpritsOf(narrow),
      problem: `full-size packets are lost${largest ? `, and the largest that arrived had ${largest} bytes` : ""}`,
      evidence: uniq(
        narrow.map(({ from, to, mtu }) => `${from} to ${to}: small packets pass, and those of ${mtu} bytes do not`),
      ),
      fix: `Find what drops large packets on the way to or from NODES, or lower the MTU of every node's NIC${largest ? ` to ${largest}` : ""}.`,
    };
    return [...(narrow.length > 0 ? [lost] : []), ...seen.nodes.flatMap(tunnelsTooWide)];
  },
};

export const sourceNat: Cause = {
  id: "network.source-nat",
  area: "ports",
  title: "A node's traffic arrives from another address",
  explanation:
    "A NAT rule or device rewrites the sender's address. Every port is open, but etcd rejects a peer whose address is not in its certificate, and rke ends in `TLS handshake timeout`.",
  hint: "From which address do a node's packets arrive at its peers?",
  hopelessIn: "install",
  leadsTo: together(NO_CLUSTER, { here: ["network.port-blocked", "network.overlay-blocked"] }),
  find(seen) {
    const planned = (name: string): string | undefined =>
      seen.lab.nodes.find((node) => node.name === name)?.internalAddress;
    const rewritten = seen.mesh.probes.filter(
      ({ from, source, seenAs }) => seenAs && ![source, planned(from)].includes(seenAs),
    );
    if (rewritten.length === 0) return [];
    const nodes = culpritsOf(rewritten);
    return [
      {
        nodes,
        problem: "traffic between nodes arrives from another address than its sender's",
        evidence: [
          ...uniq(
            rewritten.map(({ from, to, source, seenAs }) => `${from} sends from ${source}, and ${to} sees ${seenAs}`),
          ),
          ...nodes.flatMap((name) => seen.nodeIfSeen(name)?.quote("rules", /snat/i) ?? []),
        ],
        fix: "Exempt traffic between the nodes from NAT, on NODES or on the router between them.",
      },
    ];
  },
};

function isStranger({ process, cgroup = "" }: Holder, node: SeenNode, own: string[] = []): boolean {
  if (process === "labwright-probe") return false;
  if (!node.holdsCluster) return true;
  // kubelet may move itself out of its container's cgroup.
  return (
    process === "docker-proxy" ||
    (process !== undefined && !["kubelet", ...own].includes(process) && !IN_CONTAINER.test(cgroup))
  );
}

export function blockedPorts(seen: SeenEvidence, wanted: (row: PortRule) => boolean): Finding[] {
  const blocked = seen.mesh.probes.filter((probe) => probe.outcome === "blocked" && shouldBeAnswered(probe, seen));
  const rows = Object.values(groupBy(blocked, ({ rule }) => rule)).flatMap((probes) => {
    const row = seen.lab.ports[probes[0]?.rule ?? -1];
    return row && wanted(row) ? [{ row, probes, nodes: culpritsOf(probes) }] : [];
  });
  // A node that is cut off altogether is one fault, not one for each port.
  return Object.values(groupBy(rows, ({ row, nodes }) => `${nodes.join()} ${isOptional(row)}`)).map((alike) => {
    const { nodes = [], row } = alike[0] ?? {};
    const probes = alike.flatMap((found) => found.probes);
    const ports = alike.map(({ row, probes }) => `${uniq(probes.map(portOf)).join(", ")} (${row.purpose})`);
    const culprits = nodes.flatMap((name) => seen.nodeIfSeen(name) ?? []);
    const mention = new RegExp(`\\b(${uniq(probes.map(({ port }) => port ?? "ipip")).join("|")})\\b`);
    return {
      nodes,
      problem: `${listOf(ports)} ${ports.length > 1 ? "are" : "is"} blocked ${directionOf(probes, nodes)}`,
      evidence: [
        ...culprits.flatMap((node) => node.quote("rules", mention)),
        ...probes.map((probe) => `${probe.from} to ${probe.to}, ${portOf(probe)}: ${probe.detail}`),
      ],
      fix: `Allow it on NODES: ${whereToLook(culprits, mention)}.`,
      warning: row && isOptional(row),
      partOf: alike.every(({ row }) => isIngress(row)) ? "ingress.response" : undefined,
      leadsTo: together(...alike.map(({ row }) => effectsOf(row))),
    };
  });
}

/**
 * An ingress port leads through NAT to the controller's pod, from the moment that the pod has an address. Until the
 * controller is ready, whatever becomes of a probe is the pod's doing.
 */
function shouldBeAnswered({ from, to, rule }: Probe, seen: SeenEvidence): boolean {
  const row = seen.lab.ports[rule];
  // Calico itself drops the tunnelled packets of a host on which it has not started.
  if (row && isOverlay(row) && usesCalico(seen.lab) && seen.nodeIfSeen(to)?.holdsCluster !== false)
    return seen.nodeIfSeen(from)?.addresses.some(({ device }) => /^(tunl0|vxlan\.calico)\b/.test(device)) ?? false;
  if (!row || !isIngress(row) || seen.nodeIfSeen(to)?.holdsCluster === false) return true;
  const controllers = seen.clusterIfSeen?.pods.filter((pod) => pod.node === to && isIngressController(pod)) ?? [];
  return controllers.length > 0 && controllers.every(({ ready, leaving }) => ready && !leaving);
}

function whereToLook(culprits: SeenNode[], mention: RegExp): string {
  if (culprits.some((node) => node.quote("rules", mention).length > 0))
    return "delete the rule that the evidence shows";
  const firewalls = uniq(culprits.flatMap((node) => node.lines("firewalls")));
  const first = firewalls.map(
    (firewall) => `in ${firewall}, which is on (\`labwright up\` opens the whole table), then `,
  );
  return `look ${first.join("")}at \`nft list ruleset\`, \`iptables-save\` and the network between the nodes`;
}

function directionOf(probes: Probe[], nodes: string[]): string {
  const [inward, outward] = [
    probes.some(({ to }) => nodes.includes(to)),
    probes.some(({ from }) => nodes.includes(from)),
  ];
  if (inward && outward) return "between nodes";
  return inward ? "on the way in" : "on the way out";
}

function tunnelsTooWide(node: SeenNode): Finding[] {
  const device = node.addresses.find(({ address }) => address === node.plan.internalAddress)?.device;
  const nic = node.links.find((link) => link.device === device);
  return node.links
    .filter(({ device, vxlan, mtu }) => vxlan && /^flannel|calico$/.test(device) && nic && mtu + VXLAN_BYTES > nic.mtu)
    .map((tunnel) => ({
      nodes: [node.name],
      problem: "the overlay's MTU leaves no room for its headers",
      evidence: [`${node.name}: ${tunnel.device} has the MTU ${tunnel.mtu}, and ${nic?.device} ${nic?.mtu}`],
      fix: `On NODES, make the MTU of ${tunnel.device} at least ${VXLAN_BYTES} less than the NIC's.`,
    }));
}

function culpritsOf(probes: Probe[]): string[] {
  const senders = probes.filter(({ detail }) => detail?.includes("sender's own")).map(({ from }) => from);
  const others = probes.filter(({ from, to }) => !senders.includes(from) && !senders.includes(to));
  return uniq([...senders, ...blamePairs(others.map(({ from, to }) => [from, to]))]).sort();
}

function portOf({ protocol, port }: Probe): string {
  return protocol === "ipip" ? "IP protocol 4" : `${port}/${protocol}`;
}

function isOverlay({ purpose }: PortRule): boolean {
  return purpose.endsWith("overlay");
}

function isIngress({ on, from }: PortRule): boolean {
  return on.includes("ingress") && from.includes("anywhere");
}

/** The cluster itself works without it. */
function isOptional({ purpose }: PortRule): boolean {
  return purpose === "NodePorts" || purpose === "firewall.open";
}

function effectsOf({ on, purpose }: PortRule): Effects {
  if (purpose === SUPERVISOR) return { anywhere: [...(NO_NODE.here ?? []), ...(NO_NODE.anywhere ?? [])] };
  if (on.includes("etcd")) return together(NO_ETCD_MEMBER, { here: NO_API_SERVER.here });
  if (on.includes("controlplane")) return together(NO_API_SERVER, { anywhere: NO_POD_NETWORK.anywhere });
  if (on.includes("ingress")) return { anywhere: ["ingress.response", "ingress.url"] };
  return purpose === "kubelet" ? {} : NO_POD_NETWORK;
}
