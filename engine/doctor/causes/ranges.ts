import { contains, isAddress, overlap, toRange } from "../../spec/ipv4.js";
import type { Cause, Finding } from "../cause.js";
import { NO_POD_NETWORK } from "./effects.js";

const OF_THE_CLUSTER = /^(flannel|cni\d|cali|tunl\d|vxlan|weave|kube-ipvs|nodelocaldns)/;

export const rangeOverlap: Cause = {
  id: "network.range-overlap",
  area: "ranges",
  title: "The pod or service range is in use on the network",
  explanation:
    "A node has an address, a route or a resolver inside a range that the cluster takes for itself, so one of the two becomes unreachable once the cluster starts. A wider route that merely contains the range is a warning.",
  hint: "Compare the cluster's two ranges with each node's routes.",
  leadsTo: NO_POD_NETWORK,
  find: ({ nodes, lab }) =>
    (["pods", "services"] as const).flatMap((kind) => {
      const range = toRange(lab.network[kind]);
      // OVN routes Services through a link-local address of its own.
      const internal = [...lab.nodes.map(({ internalAddress }) => ` via ${internalAddress} `), " via 169.254."];
      return nodes.flatMap((node): Finding[] => {
        const isForeign = (device = ""): boolean =>
          !OF_THE_CLUSTER.test(device) && !lab.own?.devices.some((start) => device.startsWith(start));
        const addresses = node.addresses.filter((own) => isForeign(own.device) && overlap(range, toRange(own.range)));
        // Without an overlay, the route to a peer's pods goes by way of that peer.
        const routes = node.routes.filter(
          ({ device, range: to, line }) =>
            isForeign(device) && overlap(range, toRange(to)) && !internal.some((via) => line.includes(via)),
        );
        const resolvers = node.lines("resolvers").filter((line) => {
          const server = line.split(/\s+/)[1] ?? "";
          return isAddress(server) && contains(range, server);
        });
        const evidence = [
          ...addresses.map((own) => `${own.range} on ${own.device}`),
          ...routes.map(({ line }) => line),
          ...resolvers,
        ];
        if (evidence.length === 0) return [];
        const finding = {
          nodes: [node.name],
          problem: `the network already uses part of ${lab.network[kind]}, the range for ${kind}`,
          evidence: evidence.map((line) => `${node.name}: ${line}`),
          fix: `Set \`network.${kind}\` to a range that is free, before the cluster is installed.`,
        };
        const isOnlyWider =
          addresses.length + resolvers.length === 0 &&
          routes.every((route) => toRange(route.range).prefix < range.prefix);
        return [{ ...finding, warning: isOnlyWider }];
      });
    }),
};
