import { randomBytes } from "node:crypto";
import { messageOf } from "../../contracts/error.js";
import type { PortRule } from "../../contracts/plan.js";
import { stretch } from "../../host/pace.js";
import { callAgent, startPython } from "./agent.js";
import type { Holder, MeshEvidence, Probe } from "./evidence.js";
import { type PlannedProbe, planProbes, portsOn } from "./mesh-plan.js";
import type { Visit } from "./node.js";

export interface MeshRequest {
  visits: Visit[];
  ports: PortRule[];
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

/** The longest time, in seconds, for which the probe got no CPU. */
interface Stalled {
  stalled: number;
}

interface Received extends Stalled {
  syns: [source: string, sourcePort: number, port: number][];
  packets: Record<number, { seenAs: string; largest: number } | undefined>;
}

const SECONDS = { wait: 2.5, listen: 30 };
// Of the wait. An answer that takes longer than the rest to come is lost.
const TOLERATED_STALL = 0.4;

const ENDINGS: Record<string, string> = {
  ETIMEDOUT: "no answer",
  ECONNREFUSED: "rejected",
  EHOSTUNREACH: "rejected as prohibited or unreachable",
  ENETUNREACH: "no route",
  EPERM: "stopped by the sender's own firewall",
};

/** Three commands on each node, however many pairs there are. */
export async function probeMesh(request: MeshRequest, signal: AbortSignal): Promise<MeshEvidence> {
  const { visits, ports, bindUnless = "" } = request;
  const nonce = randomBytes(8).toString("hex");
  const unseen: MeshEvidence["unseen"] = {};
  const onEach = async <Reply>(among: Visit[], call: (visit: Visit) => Promise<Reply>): Promise<Map<string, Reply>> => {
    const replies = new Map<string, Reply>();
    const calls = among.map(async (visit) => {
      try {
        replies.set(visit.node.name, await call(visit));
      } catch (error) {
        unseen[visit.node.name] = messageOf(error);
      }
    });
    await Promise.all(calls);
    return replies;
  };
  const factor = Math.max(stretch(), ...visits.map(({ host }) => stretch(host)));

  const listening = await onEach(visits, ({ node, host, stopwatch }) => {
    const order = { call: "listen", nonce, ports: portsOn(node, ports), bindUnless, seconds: SECONDS.listen * factor };
    return stopwatch.time("`python`", callAgent<Listening>(host, order, signal), {
      again: (signal) => startPython(host, signal),
    });
  });
  const ready = visits.filter(({ node }) => listening.has(node.name));
  const addresses = new Map(ready.map(({ node }) => [node.name, node.internalAddress]));
  const planned = planProbes(
    ready.map(({ node }) => node),
    ports,
  );
  const orders = planned.map((probe, id) => {
    return {
      ...probe,
      id,
      address: addresses.get(probe.to),
      echo: listening.get(probe.to)?.bound.includes(probe.port ?? 0),
    };
  });
  const seconds = SECONDS.wait * factor;
  const sent = await onEach(ready, ({ node, host }) => {
    const order = { call: "send", nonce, seconds, probes: orders.filter(({ from }) => from === node.name) };
    return callAgent<Stalled & { results: Record<number, Sent> }>(host, order, signal);
  });
  const received = await onEach(ready, ({ host }) => callAgent<Received>(host, { call: "collect", nonce }, signal));

  const probes = planned.flatMap((probe, id) => {
    const [sender, arrived] = [sent.get(probe.from), received.get(probe.to)];
    const out = sender?.results[id];
    if (!sender || !out || !arrived) return [];
    const outcome = probe.protocol === "tcp" ? ofTcp(probe, out, arrived) : ofPackets(out, arrived.packets[id]);
    const isSilence = outcome.outcome !== "open" && (out.error ?? "ETIMEDOUT") === "ETIMEDOUT";
    const [node, stalled] =
      sender.stalled > arrived.stalled ? [probe.from, sender.stalled] : [probe.to, arrived.stalled];
    if (!isSilence || stalled <= seconds * TOLERATED_STALL)
      return [{ ...probe, source: out.source, mtu: out.mtu, ...outcome }];
    unseen[node] = `the probe got no CPU for ${stalled.toFixed(1)} s`;
    return [];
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
