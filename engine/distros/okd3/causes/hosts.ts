// What openshift-ansible takes for granted of a host, and finds out late or never.
import type { Cause, Finding } from "../../../doctor/cause.js";
import { NO_NODE } from "../../../doctor/causes/effects.js";

export const selinux: Cause = {
  id: "kernel.selinux",
  area: "kernel",
  title: "SELinux does not enforce",
  explanation:
    "OKD 3.11 needs SELinux enforcing, and its playbooks check that only for the commercial edition. Disabled, it stops the install. Permissive is a warning.",
  hint: "What does `getenforce` say?",
  proof: "recording",
  fixedByBaseline: true,
  leadsTo: NO_NODE,
  find: ({ nodes }) =>
    nodes.flatMap((node): Finding | [] => {
      const mode = node.said("selinux");
      if (!mode || mode === "Enforcing") return [];
      const fix = "On NODES, set SELINUX=enforcing in /etc/selinux/config, run `touch /.autorelabel` and reboot.";
      return {
        nodes: [node.name],
        problem: `SELinux is ${mode.toLowerCase()}`,
        fix,
        warning: mode === "Permissive",
      };
    }),
};

export const networkManager: Cause = {
  id: "names.network-manager",
  area: "names",
  title: "NetworkManager does not own the node's DNS",
  explanation:
    "A script that NetworkManager runs for the NIC with the default route writes /etc/origin/node/resolv.conf and sets up dnsmasq. On a NIC that it does not manage, the node never starts, or loses DNS in the middle of the install.",
  hint: "What does `nmcli device` say of the NIC with the default route?",
  fixedByBaseline: true,
  leadsTo: NO_NODE,
  find: ({ nodes }) =>
    nodes
      .filter((node) => !node.said("networkManager").includes("GENERAL.STATE:100"))
      .map((node) => ({
        nodes: [node.name],
        problem: "NetworkManager does not manage the NIC with the default route",
        evidence: node.quote("networkManager", /./),
        fix: "On NODES, start NetworkManager, and set NM_CONTROLLED=yes and PEERDNS=yes for that NIC.",
      })),
};

export const wildcardSearch: Cause = {
  id: "names.wildcard-search",
  area: "names",
  title: "A search domain is a wildcard zone",
  explanation:
    "Pods try their search domains before a name itself, so every outside name resolves to the wildcard's address. A hostname such as master.192.0.2.11.nip.io puts such a zone into the search list.",
  hint: "Does a name that you make up resolve on the nodes?",
  proof: "recording",
  leadsTo: { anywhere: ["dns.service", "pod"] },
  find: ({ nodes }) =>
    nodes.flatMap((node) =>
      node.lines("wildcards").map((domain) => ({
        nodes: [node.name],
        problem: `every name under the search domain ${domain} resolves`,
        fix: `Take ${domain} out of the search list of NODES, or take the wildcard out of that zone.`,
      })),
    ),
};

export const defaultRoute: Cause = {
  id: "identity.default-route",
  area: "ports",
  title: "The default route leaves by another NIC",
  explanation:
    "openshift-ansible takes the address of the default route for the node's own, and binds etcd to it. With two NICs that is often one which the other nodes cannot reach.",
  hint: "Which address does each node's default route use?",
  proof: "recording",
  leadsTo: NO_NODE,
  find: ({ nodes }) =>
    nodes.flatMap((node): Finding[] => {
      const own = node.addresses.find(({ address }) => address === node.plan.internalAddress)?.device;
      const first = node.lines("routes").find((line) => line.startsWith("default "));
      if (!own || `${first} `.includes(` dev ${own} `)) return [];
      const problem = first
        ? "the default route does not use the NIC with the internal address"
        : "there is no default route";
      const evidence = [
        `${node.name} has ${node.plan.internalAddress} on ${own}`,
        ...node.quote("routes", /^default /),
      ];
      return [{ nodes: [node.name], problem, evidence, fix: "Give NODES one default route, through that NIC." }];
    }),
};

export const ansibleVersion: Cause = {
  id: "ansible.version",
  area: "installer",
  title: "The master's Ansible is too new for the playbooks",
  explanation:
    "openshift-ansible 3.11 is tested up to Ansible 2.9. Later ones fail on missing filters and options. An older one is replaced by the pinned 2.9.",
  hint: "What does `ansible --version` say on the master?",
  proof: "recording",
  find: ({ nodes, lab }) =>
    nodes.flatMap((node): Finding | [] => {
      const [version, major, minor] = /(\d+)\.(\d+)[\d.]*/.exec(node.said("ansible")) ?? [];
      if (!version || (major === "2" && Number(minor) <= 9)) return [];
      const fix = "Remove that Ansible from NODES. `labwright up` installs 2.9.";
      return {
        nodes: [node.name],
        problem: `Ansible is ${version}, and the playbooks need 2.9`,
        fix,
        warning: lab.installed,
      };
    }),
};

export const noInfraNode: Cause = {
  id: "ingress.no-infra-node",
  area: "kubernetes",
  title: "No node can take the router",
  explanation:
    "The router and the registry select nodes with the infra label. With none, they stay Pending, and the playbooks wait for them. Upstream's checks do not notice.",
  hint: "Which nodes does the router select, and which have that label?",
  leadsTo: { anywhere: ["ingress.response", "ingress.url"] },
  find({ cluster, lab }) {
    const label = "node-role.kubernetes.io/infra";
    if (cluster.nodes.some(({ labels }) => labels[label] === "true")) return [];
    const waiting = cluster.pods.filter(
      ({ name, reason }) => /^(router|docker-registry)-/.test(name) && reason === "Unschedulable",
    );
    if (!lab.installed && waiting.length === 0) return [];
    return [
      {
        nodes: lab.nodes.filter(({ ingress }) => ingress).map(({ name }) => name),
        problem: "no node has the infra label",
        evidence: waiting.map(({ name, message }) => `${name}: ${message}`),
        fix: `Label NODES with ${label}=true.`,
      },
    ];
  },
};
