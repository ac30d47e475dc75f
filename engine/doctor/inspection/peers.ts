// Where a node is unlike the others of its roles, or knows another differently than that one knows itself.
import { difference, groupBy, intersection, omit, union } from "es-toolkit";
import type { NodePlan } from "../../contracts/plan.js";
import { contains, isRange, toRange } from "../../spec/ipv4.js";
import { itemsOf, splitKey, wasRead, type Description, type Item, type Part } from "../description/description.js";
import { handFix } from "./changes.js";
import { contrast, ofPhrases, titleOf, type Contrast } from "./compare.js";
import type { Difference } from "./inspection.js";

// The others name the node's peers, so no two nodes have the same.
const COMPARED = /^(file|unit|container|device|setting|mount|rule) /;
const ON_DEMAND = /\bcni0\b|CNI-HOSTPORT|^setting hostname/;
const MOST_PEERS = 8;

/** Only for `wanted`, since a record tells more. It takes two peers that agree to tell which node is the odd one. */
export function unlikePeers(now: Description, nodes: NodePlan[], wanted: (node: string) => boolean): Difference[] {
  const described = nodes.flatMap((node) => (now.nodes[node.name] ? { ...node, part: now.nodes[node.name]! } : []));
  return Object.values(groupBy(described, ({ roles }) => roles.toSorted().join())).flatMap((group) =>
    group.flatMap((node) => {
      const peers = group.filter((other) => other !== node).slice(0, MOST_PEERS);
      if (peers.length < 2 || !wanted(node.name)) return [];
      const parts = peers.map(({ part }) => part);
      const keys = union(Object.keys(node.part.items), Object.keys(parts[0]!.items)).filter(
        (key) =>
          COMPARED.test(key) && !ON_DEMAND.test(key) && [node.part, ...parts].every((part) => wasRead(part, key)),
      );
      return keys.flatMap((key): Difference[] => {
        const { kind, name } = splitKey(key);
        // Such a rule lets the other nodes in.
        if (
          kind === "rule" &&
          nodes.some(({ internalAddress }) => name.includes(`${internalAddress}/32`) && /ACCEPT/.test(name))
        )
          return [];
        const found = oddity(
          key,
          node.part.items[key],
          parts.map(({ items }) => items[key]),
        );
        if (!found) return [];
        const summary = `${found.summary}, unlike on the other nodes`;
        return [
          { source: "peers", kind, name, nodes: [node.name], ...found, summary, fix: handFix(kind, name, found.how) },
        ];
      });
    }),
  );
}

function oddity(key: string, own: Item | undefined, others: (Item | undefined)[]): Contrast | undefined {
  const { kind, name } = splitKey(key);
  // The time of a program's install tells nothing between nodes, and lines are compared one by one.
  const plain = (item?: Item): Item | undefined =>
    item && omit(item, /^\d{1,10}$/.test(item.digest ?? "") ? ["lines", "digest"] : ["lines"]);
  const [first, ...rest] = others.map(plain);
  if (rest.some((other) => contrast(kind, name, first, other))) return undefined;
  const found = contrast(kind, name, first, plain(own));
  if (found) {
    const summary = found.summary
      .replace(/ is gone$/, " is missing")
      .replace(/ is new$/, " is present")
      .replace(" has changed", " differs");
    return {
      ...found,
      summary,
      details: found.details.map((line) => line.replace(/^now/, "here").replace(/^was/, "there")),
    };
  }
  const all = others.map((other) => other?.lines ?? []);
  const shared = all.reduce((common, lines) => intersection(common, lines));
  const stemOf = (line: string): string => line.replace(/=.*| #.*|(?<=^the \w+) [\d./]+$/, "");
  // A flag that holds each node's own address is unlike on all of them.
  const personal = difference(all.flat(), shared).map(stemOf);
  const extra = difference(own?.lines ?? [], all.flat()).filter((line) => !personal.includes(stemOf(line)));
  const phrases = own && ofPhrases(difference(shared, own.lines ?? []), extra);
  return (
    phrases && {
      ...phrases,
      summary: `${titleOf(kind, name)} ${phrases.summary.replace(/^now /, "").replace(/^has lost/, "lacks")}`,
    }
  );
}

/** What a node has been told of another's devices, beside what that one has. */
export function wrongViews(now: Description): Difference[] {
  const devices = Object.entries(now.nodes).flatMap(([node, part]) =>
    itemsOf(part, "device").map(([device, { mac, lines = [] }]) => {
      const addresses = lines.flatMap((line) => /^the address ([\d.]+)/.exec(line)?.[1] ?? []);
      return { node, device, mac, addresses };
    }),
  );
  const ofNeighbours = Object.entries(now.nodes).flatMap(([node, part]) =>
    itemsOf(part, "neighbour").flatMap(([name, { mac }]): Difference[] => {
      const [address = "", relation, device] = name.split(" ");
      const holder = devices.find((one) => one.node !== node && one.addresses.includes(address));
      // A tunnel's entry has the far node's own address, and the MAC of its end of the tunnel.
      const owner =
        relation === "on" ? holder : devices.find((one) => one.node === holder?.node && one.device === device);
      if (!owner?.mac || !mac || owner.mac === mac || /^(00:){5}00$/.test(mac)) return [];
      const summary = `its entry for ${name} has the MAC ${mac}, and ${owner.device} of ${owner.node} has ${owner.mac}`;
      const fix = `Delete the network plugin's pods on NODES and ${owner.node}, or remove the entry.`;
      const about = { kind: "neighbour", name, nodes: [node], details: [] } as Pick<
        Difference,
        "kind" | "name" | "nodes" | "details"
      >;
      return [{ source: "peers", how: "damaged", summary, fix, ...about }];
    }),
  );
  return [
    ...ofNeighbours,
    ...Object.entries(now.nodes).flatMap(([node, part]) => wrongBridge(node, part, now.cluster)),
  ];
}

function wrongBridge(node: string, part: Part, cluster: Part | undefined): Difference[] {
  const { podCIDR } = (cluster?.items[`object Node ${node}`]?.object?.spec ?? {}) as { podCIDR?: string };
  const address = part.items["device cni0"]?.lines?.flatMap((line) => /^the address ([\d.]+)/.exec(line)?.[1] ?? [])[0];
  if (!podCIDR || !isRange(podCIDR) || !address || contains(toRange(podCIDR), address)) return [];
  const summary = `the device cni0 has the address ${address}, and Kubernetes has given the node the pods' range ${podCIDR}`;
  const fix = "On NODES, run `ip link delete cni0`, and delete the pods that run there.";
  return [{ source: "peers", kind: "device", name: "cni0", nodes: [node], how: "damaged", summary, details: [], fix }];
}
