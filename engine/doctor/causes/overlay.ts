import type { Cause, Finding } from "../cause.js";
import type { SeenEvidence, SeenNode } from "../evidence/seen.js";
import { NO_KUBELET, NO_POD_NETWORK, together } from "./effects.js";

// A rule in a chain that users write to, a policy that has dropped something, or a rule of nftables on that hook.
const STOPS_FORWARDING =
  /-A (FORWARD|DOCKER-USER|ufw-user-forward) .*-j (DROP|REJECT)|^:FORWARD DROP \[[1-9]|^nft [^:]*\(forward\): .*(drop|reject)/;

export const pluginMissing: Cause = {
  id: "network.plugin-missing",
  area: "kubernetes",
  title: "A node has no settings for the network plugin",
  explanation:
    "/etc/cni/net.d is empty, so the runtime can give no pod an address, and the node turns NotReady. The plugin's pod writes that file when it starts. cri-dockerd keeps what it has read until kubelet restarts, so it is a warning while pods still work.",
  hint: "How does a new pod get its address? Look under /etc/cni.",
  leadsTo: together(NO_KUBELET, NO_POD_NETWORK),
  find: (seen) =>
    members(seen)
      .filter((node) => !node.lines("networkPlugin").some((file) => /\.(conf|conflist|json)$/.test(file)))
      .map(({ name }) => ({
        nodes: [name],
        problem: "/etc/cni/net.d holds no settings for the network plugin",
        evidence: seen.cluster.pods
          .filter((pod) => pod.node === name && /flannel|canal|calico-node|cilium|weave/.test(pod.name))
          .map((pod) => `Its pod ${pod.name} is ${pod.ready ? "ready" : (pod.reason ?? "not ready")}`),
        fix: "Delete the network plugin's pod on NODES. The new one writes the file again.",
        warning: !seen.failedGate("nodes.ready") && !seen.failedGate("network.pods"),
      })),
};

export const overlayDown: Cause = {
  id: "network.overlay-down",
  area: "kubernetes",
  title: "A node's overlay device is down or lacks routes",
  explanation:
    "flannel's device is down, or there is no route through it to another node's pods. NetworkManager can take the device over, and restarting the network removes the routes.",
  hint: "By which device and route would a packet reach a pod on another node?",
  leadsTo: NO_POD_NETWORK,
  find(seen) {
    const tunnelOf = (node: SeenNode): SeenNode["links"][number] | undefined =>
      node.links.find(({ device }) => device.startsWith("flannel."));
    const nodes = members(seen);
    return (nodes.some(tunnelOf) ? nodes : []).flatMap((node): Finding | [] => {
      const tunnel = tunnelOf(node);
      const unrouted = seen.cluster.nodes.filter(
        ({ name, podRange }) =>
          name !== node.name &&
          podRange !== undefined &&
          nodes.some((peer) => peer.name === name && tunnelOf(peer)) &&
          !node.routes.some(({ range }) => range === podRange),
      );
      if (tunnel?.up && unrouted.length === 0) return [];
      const problem = tunnel?.up ? "the overlay lacks routes" : `the overlay device is ${tunnel ? "down" : "missing"}`;
      const evidence = unrouted.map(
        ({ name, podRange }) => `${node.name} has no route to ${podRange}, the pods of ${name}`,
      );
      return {
        nodes: [node.name],
        problem,
        evidence,
        fix: "Delete the network plugin's pod on NODES. The new one sets it up again.",
      };
    });
  },
};

export const checksumOffload: Cause = {
  id: "network.checksum-offload",
  area: "kubernetes",
  title: "vmxnet3 spoils the checksums of tunnelled packets",
  explanation:
    "With tunnel offload on, some ESXi versions send VXLAN packets with wrong checksums, so ping between pods works and TCP does not. It is a warning unless traffic between pods fails while the overlay's port is open.",
  hint: "Ping between pods works, and TCP does not. What does the NIC do to packets?",
  proof: "recording",
  leadsTo: NO_POD_NETWORK,
  find: (seen) =>
    seen.nodes
      .filter((node) => node.quote("offload", /: on/).length > 0)
      .map((node) => ({
        nodes: [node.name],
        problem: "tunnel offload is on for a vmxnet3 NIC",
        evidence: node.quote("offload", /: on/),
        fix: "On NODES, run `ethtool -K NIC tx-udp_tnl-segmentation off tx-udp_tnl-csum-segmentation off`, as `labwright up` does.",
        warning: !seen.failedGate("network.pods"),
      })),
};

export const forwardRejected: Cause = {
  id: "network.forward-rejected",
  area: "kubernetes",
  title: "A firewall stops forwarded pod traffic",
  explanation:
    "Every port of the host is open, yet pods on other nodes time out or get `No route to host`. Their packets are forwarded, not received, and meet other rules. firewalld rejects them unless the pod range is in a zone that accepts.",
  hint: "Packets for a pod only pass through its node. Which firewall rules see those?",
  leadsTo: NO_POD_NETWORK,
  find(seen) {
    const gate = seen.failedGate("network.pods");
    return seen.nodes.flatMap((node): Finding | [] => {
      const rules = gate?.nodes.includes(node.name) ? node.quote("rules", STOPS_FORWARDING, 4) : [];
      if (!gate || rules.length === 0) return [];
      const fix = `On NODES, let ${seen.lab.network.pods} be forwarded: delete that rule, or run \`labwright repair\` for ufw and firewalld.`;
      return {
        nodes: [node.name],
        problem: "the firewall stops forwarded pod traffic",
        evidence: [...rules, gate.summary],
        fix,
      };
    });
  },
};

/** The nodes that Kubernetes knows. */
function members({ nodes, cluster }: SeenEvidence): SeenNode[] {
  return nodes.filter((node) => cluster.nodes.some(({ name }) => name === node.name));
}
