import type { Cause, Finding } from "../cause.js";

export const wrongAddress: Cause = {
  id: "names.wrong-address",
  area: "names",
  title: "A node's name resolves to another address",
  explanation:
    "Usually a stale line in /etc/hosts, or the 127.0.1.1 that Debian and Ubuntu give a machine's own name. RKE's services use addresses, so this is a warning.",
  hint: "Look each node's name up on each node.",
  fixedByBaseline: true,
  onlyWarns: true,
  find: ({ nodes, lab }) =>
    nodes.flatMap((node) =>
      node.lines("names").flatMap((line): Finding[] => {
        const [name, address] = line.trim().split(" ");
        const planned = lab.nodes.find((other) => other.name === name?.split(".")[0]);
        if (!planned || !address || [planned.address, planned.internalAddress].includes(address)) return [];
        const problem = `${name} resolves to ${address}, not ${planned.internalAddress}`;
        return [{ nodes: [node.name], problem, fix: "Correct /etc/hosts on NODES, or DNS." }];
      }),
    ),
};

export const dnsLoop: Cause = {
  id: "names.dns-loop",
  area: "names",
  title: "The cluster's DNS would forward to itself",
  explanation:
    "CoreDNS forwards to its node's resolvers, and inside a pod a loopback address is the pod itself. systemd-resolved's 127.0.0.53 is fine, since kubelet is given the real servers. It is a warning until CoreDNS exits with `Loop detected`.",
  hint: "Where does the cluster's DNS send the names that it does not know?",
  proof: "recording",
  leadsTo: { anywhere: ["pod.crash-loop", "dns.service"] },
  find: (seen) =>
    seen.nodes.flatMap((node): Finding | [] => {
      const servers = node.lines("resolvers").map((line) => line.split(/\s+/)[1] ?? "");
      const isLoopback = servers.length > 0 && servers.every((server) => /^(127\.|::1$)/.test(server));
      const loops = (seen.clusterIfSeen?.pods ?? [])
        .filter((pod) => pod.node === node.name)
        .flatMap(({ log = "" }) => /plugin\/loop: Loop .*/.exec(log)?.[0] ?? []);
      if (!isLoopback && loops.length === 0) return [];
      const fix = "Give NODES a real resolver, or set `dns.upstreamnameservers` in `cluster.settings`.";
      const evidence = [...node.quote("resolvers", /./), ...loops];
      return {
        nodes: [node.name],
        problem: "pods would send DNS queries to themselves",
        evidence,
        fix,
        warning: loops.length === 0,
      };
    }),
};
