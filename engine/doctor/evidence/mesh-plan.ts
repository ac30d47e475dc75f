import { uniq, uniqBy } from "es-toolkit";
import { isIn, type NodePlan, type PortRule } from "../../contracts/plan.js";
import type { Probe } from "./evidence.js";

export type PlannedProbe = Pick<Probe, "from" | "to" | "protocol" | "port" | "rule">;

// Our own login is the test of this one.
const SSH = "SSH";
// What is open to anywhere does not depend on the sender. Two are enough to tell which end is at fault.
const SENDERS_FROM_ANYWHERE = 2;

/** Every port of the table between every pair that needs it. A range is tried at its start, middle and end. */
export function planProbes(nodes: NodePlan[], ports: PortRule[]): PlannedProbe[] {
  const probes = ports.flatMap((row, rule) => {
    const { protocol } = row;
    if (protocol === "any" || row.purpose === SSH || row.unprobed) return [];
    return receiversOf(row, nodes).flatMap((to) =>
      sendersOf(row, to, nodes).flatMap((from) =>
        samplesOf(row).map((port): PlannedProbe => ({ from: from.name, to: to.name, protocol, port, rule })),
      ),
    );
  });
  return uniqBy(probes, ({ from, to, protocol, port }) => `${from} ${to} ${protocol} ${port}`);
}

/** What the node must be able to listen on. */
export function portsOn(node: NodePlan, ports: PortRule[]): [protocol: string, port: number][] {
  return ports
    .filter((row) => row.purpose !== SSH && !row.unprobed && receiversOf(row, [node]).length > 0)
    .flatMap((row) => samplesOf(row).flatMap((port): [string, number][] => (port ? [[row.protocol, port]] : [])));
}

function receiversOf({ on }: PortRule, nodes: NodePlan[]): NodePlan[] {
  return nodes.filter((node) => on.some((group) => isIn(node, group)));
}

function sendersOf({ from }: PortRule, receiver: NodePlan, nodes: NodePlan[]): NodePlan[] {
  const at = nodes.indexOf(receiver);
  const others = [...nodes.slice(at + 1), ...nodes.slice(0, at)];
  if (from.includes("anywhere")) return others.slice(0, SENDERS_FROM_ANYWHERE);
  return others.filter((node) => from.some((group) => group !== "pods" && group !== "anywhere" && isIn(node, group)));
}

function samplesOf({ port, lastPort }: PortRule): (number | undefined)[] {
  return port && lastPort ? uniq([port, Math.floor((port + lastPort) / 2), lastPort]) : [port];
}
