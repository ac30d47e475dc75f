import { isIPv4 } from "node:net";
import { uniqBy } from "es-toolkit";
import { isIn, nodesIn, type NodePlan, type Plan, type PortRule } from "../../contracts/plan.js";

/** One thing that a node lets in. */
export interface Rule {
  protocol: PortRule["protocol"];
  /** A port, or a range such as `30000-32767`. */
  ports?: string;
  /** An address or a range. Without it, anywhere. */
  source?: string;
}

export interface RuleSet {
  inbound: Rule[];
  /** The range whose traffic is forwarded, if the lab has pods. */
  pods?: string;
  /** The cluster has let the departed peers go, so their rules go too. */
  prune?: boolean;
}

type Table = Pick<Plan, "nodes" | "ports" | "network">;

/** A node counts among its own peers, so that nodes with the same roles get the same rules. */
export function rulesFor(plan: Table, node: NodePlan, sshPort: number): RuleSet {
  const rows = plan.ports.filter((row) => row.on.some((group) => isIn(node, group)));
  const fromTable = rows.flatMap((row) => {
    const ports = row.port === undefined ? undefined : [row.port, row.lastPort ?? []].flat().join("-");
    return [...sourcesOf(row, plan), ...(row.addresses ?? [])].map((source) => ({
      protocol: row.protocol,
      ports,
      source,
    }));
  });
  const inbound = uniqBy<Rule, string>([{ protocol: "tcp", ports: String(sshPort) }, ...fromTable], describeRule);
  return { inbound, pods: rows.some((row) => row.from.includes("pods")) ? plan.network.pods : undefined };
}

function sourcesOf(row: PortRule, plan: Table): (string | undefined)[] {
  if (row.from.includes("anywhere")) return [undefined];
  return row.from.flatMap((group) => {
    if (group === "pods" || group === "anywhere") return plan.network.pods;
    return nodesIn(plan, group).flatMap((peer) => [peer.internalAddress, peer.address].filter(isIPv4));
  });
}

/**
 * The wanted rules, and those of `ours` that let a departed peer reach a port that is still open to peers. The cluster
 * may still count that peer as a member, and shutting it out early can cost etcd its quorum.
 */
export function withDepartedPeers(wanted: Rule[], ours: Rule[]): Rule[] {
  const fromPeer = ({ source }: Rule): boolean => source !== undefined && isIPv4(source);
  const stillOpen = (old: Rule): boolean =>
    wanted.some((rule) => fromPeer(rule) && rule.protocol === old.protocol && rule.ports === old.ports);
  return uniqBy([...wanted, ...ours.filter((old) => fromPeer(old) && stillOpen(old))], describeRule);
}

export function describeRule({ protocol, ports, source }: Rule): string {
  const what = ports ? `${ports}/${protocol}` : protocol === "any" ? "all traffic" : protocol;
  return `${what} from ${source ?? "anywhere"}`;
}

/** One phrase for a list that may be long. */
export function summarise(problem: string, items: string[]): string[] {
  if (items.length === 0) return [];
  return [`${problem} ${items.slice(0, 3).join(", ")}${items.length > 3 ? ` and ${items.length - 3} more` : ""}`];
}
