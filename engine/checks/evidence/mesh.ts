import { randomBytes } from "node:crypto";
import { messageOf } from "../../contracts/error.js";
import type { Hosts } from "../../contracts/host.js";
import type { NodePlan, PortRule } from "../../contracts/plan.js";
import { callAgent } from "./agent.js";
import type { Holder, MeshEvidence, Probe } from "./evidence.js";
import { type PlannedProbe, planProbes, portsOn } from "./mesh-plan.js";

export interface MeshRequest {
  nodes: NodePlan[];
  ports: PortRule[];
  hosts: Hosts;
  /** Where this file is absent, the probe answers on free ports itself. Without it, it takes no port anywhere. */
  bindUnless?: string;
}

interface Listening {
  holders: Omit<Holder, "node">[];
  bound: number[];
}

interface Sent {
  source?: string;
  mtu?: number;
  sourcePort?: number;
  connected?: boolean;
  delivered?: boolean;
  error?: string;
}

interface Received {
  syns: [source: string, sourcePort: number, port: number][];
  packets: Record<number, { seenAs: string; largest: number } | undefined>;
}

const ENDINGS: Record<string, string> = {
  ETIMEDOUT: "no answer",
  ECONNREFUSED: "rejected",
  EHOSTUNREACH: "rejected as prohibited or unreachable",
  ENETUNREACH: "no route",
  EPERM: "stopped by the sender's own firewall",
};

/** Three commands on each node, however many pairs there are. */
export async function probeMesh(request: MeshRequest, signal: AbortSignal): Promise<MeshEvidence> {
  const { nodes, ports, hosts, bindUnless = "" } = request;
  const nonce = randomBytes(8).toString("hex");
  const unseen: MeshEvidence["unseen"] = {};
  const onEach = async <Reply>(among: NodePlan[], call: (node: NodePlan) => object): Promise<Map<string, Reply>> => {
    const replies = new Map<string, Reply>();
    const calls = among.map(async (node) => {
      try {
        replies.set(node.name, await callAgent<Reply>(hosts.get(node.name), { nonce, ...call(node) }, signal));
      } catch (error) {
        unseen[node.name] = messageOf(error);
      }
    });
    await Promise.all(calls);
    return replies;
  };

  const listening = await onEach<Listening>(nodes, (node) => ({
    call: "listen",
    ports: portsOn(node, ports),
    bindUnless,
  }));
  const ready = nodes.filter(({ name }) => listening.has(name));
  const addresses = new Map(ready.map(({ name, internalAddress }) => [name, internalAddress]));
  const planned = planProbes(ready, ports);
  const orders = planned.map((probe, id) => {
    return {
      ...probe,
      id,
      address: addresses.get(probe.to),
      echo: listening.get(probe.to)?.bound.includes(probe.port ?? 0),
    };
  });
  const sent = await onEach<Record<number, Sent>>(ready, ({ name }) => ({
    call: "send",
    probes: orders.filter(({ from }) => from === name),
  }));
  const received = await onEach<Received>(ready, () => ({ call: "collect" }));

  const probes = planned.flatMap((probe, id) => {
    const [out, arrived] = [sent.get(probe.from)?.[id], received.get(probe.to)];
    if (!out || !arrived) return [];
    const outcome = probe.protocol === "tcp" ? ofTcp(probe, out, arrived) : ofPackets(out, arrived.packets[id]);
    return [{ ...probe, source: out.source, mtu: out.mtu, ...outcome }];
  });
  const holders = [...listening].flatMap(([node, found]) => found.holders.map((holder) => ({ node, ...holder })));
  return { probes, holders, unseen };
}

type Outcome = Pick<Probe, "outcome" | "detail" | "seenAs" | "largest">;

function ofTcp({ port }: PlannedProbe, sent: Sent, { syns }: Received): Outcome {
  const sources = syns.filter(([, from, to]) => from === sent.sourcePort && to === port).map(([source]) => source);
  const seenAs = sources.find((source) => source === sent.source) ?? sources[0];
  if (sent.delivered) return { outcome: "open", seenAs };
  if (sent.connected && sent.error === "ETIMEDOUT") return { outcome: "small", seenAs };
  if (sent.connected) return { outcome: "blocked", detail: "cut off, or answered by something else", seenAs };
  // The kernel itself said that nothing listens, so the way there and back is clear.
  if (seenAs && sent.error === "ECONNREFUSED") return { outcome: "open", seenAs };
  return { outcome: "blocked", detail: seenAs ? "it arrives, and the reply is lost" : endingOf(sent), seenAs };
}

function ofPackets(sent: Sent, arrival: Received["packets"][number]): Outcome {
  if (!arrival) return { outcome: "blocked", detail: sent.error ? endingOf(sent) : "nothing arrives" };
  return { outcome: arrival.largest >= (sent.mtu ?? 0) ? "open" : "small", ...arrival };
}

function endingOf({ error = "" }: Sent): string {
  return ENDINGS[error] ?? error;
}
