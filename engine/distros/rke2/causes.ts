import { SUPERVISOR } from "../../contracts/plan.js";
import type { Cause, CauseSet, Finding } from "../../doctor/cause.js";
import { NO_NODE } from "../../doctor/causes/effects.js";
import { blockedPorts } from "../../doctor/causes/ports.js";
import type { SeenEvidence } from "../../doctor/evidence/seen.js";
import { FOREIGN_TOKEN, NAME_REUSED } from "./refusals.js";

const foreignToken: Cause = {
  id: "join.foreign-token",
  area: "services",
  title: "A node has the token of another cluster",
  explanation:
    "RKE2's token names the cluster's CA by its hash, and holds a password. If either is another cluster's, the node tries for ever and never joins. This comes from a token that was copied before the cluster was made again, and a file in config.yaml.d wins over config.yaml. The node's own log is the evidence, and the token is never shown.",
  hint: "With what does a node prove that it may join? Read its unit's log.",
  leadsTo: NO_NODE,
  find: (seen) =>
    refused(seen, FOREIGN_TOKEN, () => ({
      problem: "the join token is not this cluster's",
      fix: "On NODES, remove any `token` from /etc/rancher/rke2/config.yaml.d, restart RKE2's unit, and run `labwright up`. On a cluster of your own, copy it from a server's /var/lib/rancher/rke2/server/token.",
    })),
};

const nameReused: Cause = {
  id: "join.name-reused",
  area: "services",
  title: "The cluster knows a node's name from another machine",
  explanation:
    "A node makes a password at its first start, and the cluster holds its name to that. A second machine of that name, or one that has lost /etc/rancher/node, gets `Node password rejected`. `up` frees the name of a machine that it has rebuilt itself.",
  hint: "Has the cluster seen this name before? Read the unit's log on the node.",
  leadsTo: NO_NODE,
  find: (seen) =>
    refused(seen, NAME_REUSED, (name) => ({
      problem: `the cluster holds the name ${name} for another machine`,
      fix: `If that machine is gone, run \`labwright kubectl -- -n kube-system delete secret ${name}.node-password.rke2\`, and if it was a server, delete its Node too. Else give one of them another name.`,
    })),
};

const noDefaultRoute: Cause = {
  id: "network.no-default-route",
  area: "ranges",
  title: "A node has no default route",
  explanation:
    "RKE2 finds its NIC by the default route, and kube-proxy needs one to catch traffic for Services. That holds on a network with no internet access too.",
  hint: "Where would the node send a packet for a Service's address?",
  leadsTo: NO_NODE,
  find: ({ nodes }) =>
    nodes
      .filter((node) => !node.lines("routes").some((line) => line.startsWith("default ")))
      .map((node) => ({
        nodes: [node.name],
        problem: "there is no default route",
        evidence: node.quote("routes", /./),
        fix: "Give NODES a default route through the NIC of the lab. It need not lead anywhere.",
      })),
};

const selinuxPolicy: Cause = {
  id: "kernel.selinux-policy",
  area: "kernel",
  title: "SELinux enforces, and lacks RKE2's policy",
  explanation:
    "Without the package rke2-selinux, RKE2's files have no labels and its static pods never start. `up` installs it from rpm.rancher.io, unless the lab has an offline folder.",
  hint: "What does `getenforce` say, and which policies are installed?",
  proof: "recording",
  leadsTo: NO_NODE,
  find: ({ nodes, purpose }) =>
    nodes.flatMap((node): Finding[] => {
      const state = node.said("selinuxPolicy");
      if (!state || (state === "installable" && purpose === "preflight")) return [];
      const fix = "Install the packages container-selinux and rke2-selinux on NODES, or in their template.";
      return [{ nodes: [node.name], problem: "SELinux enforces, and rke2-selinux is not installed", fix }];
    }),
};

const profileUnmet: Cause = {
  id: "kernel.cis-profile",
  area: "kernel",
  title: "A node is not ready for the CIS profile",
  explanation:
    "With `profile` in its settings, RKE2 exits unless the node has four kernel settings, and an etcd node an account called etcd. Labwright sets neither.",
  hint: "What does the hardening guide ask of a host?",
  leadsTo: NO_NODE,
  find: ({ nodes }) =>
    nodes
      .filter((node) => node.lines("profile").length > 0)
      .map((node) => ({
        nodes: [node.name],
        problem: "the host lacks what the CIS profile needs",
        evidence: node.quote("profile", /./, 5),
        fix: "On NODES, set what the evidence names (`useradd -r -M -U etcd`, and a file in /etc/sysctl.d), or remove `profile` from cluster.settings.",
      })),
};

const supervisorBlocked: Cause = {
  id: "network.supervisor-blocked",
  area: "ports",
  title: "RKE2's port 9345 is blocked",
  explanation:
    "Nodes join through a server's supervisor, on TCP 9345 and not on the API's 6443. Rules that were written for RKE or K3s lack it. The first server works, and every other node logs `failed to get CA certs` for ever. A node that has joined fails at its next start.",
  hint: "The API answers. Is that the port through which a node joins?",
  hopelessIn: "install",
  find: (seen) => blockedPorts(seen, ({ purpose }) => purpose === SUPERVISOR),
};

export const causes: CauseSet = {
  own: {
    "kernel.swap": [selinuxPolicy, profileUnmet],
    "network.range-overlap": [noDefaultRoute],
    "network.port-in-use": [supervisorBlocked],
    "registry.missing-image": [foreignToken, nameReused],
  },
  lacks: ["docker", "kernel.forwarding-off", "kernel.bridge-filter-off", "registry"],
  advice: {
    renewCertificates: "`systemctl restart` of RKE2's unit on each node, servers first",
    namesSetting: "tls-san",
  },
  startsNodesInTurn: true,
  slowInstall: {
    hopeless: {
      install: [
        ...["join.foreign-token", "join.name-reused", "disk.read-only", "etcd.no-space", "proxy.no-proxy"],
        ...["network.supervisor-blocked", "network.port-blocked", "network.overlay-blocked", "network.mtu"],
        ...["network.source-nat", "network.port-in-use"],
      ],
      gates: ["kubelet.stopped", "kernel.forwarding-off", "dns.selector", "dns.corefile"],
    },
    passing: [
      "cluster.not-installed",
      "node.not-ready",
      "network.plugin-missing",
      "network.overlay-down",
      "kubelet.stopped",
    ],
  },
};

function refused(
  { nodes }: SeenEvidence,
  pattern: RegExp,
  texts: (node: string) => Pick<Finding, "problem" | "fix">,
): Finding[] {
  return nodes
    .filter((node) => node.lines("joining").some((line) => pattern.test(line)))
    .map((node) => ({ nodes: [node.name], evidence: node.quote("joining", pattern, 1), ...texts(node.name) }));
}
