// Nothing here is broken. These say why the rest is late, or could not be seen.
import { STARVED_PER_CPU } from "../evidence/questions.js";
import type { Cause, Finding } from "../cause.js";
import { load } from "../evidence/readings.js";
import type { SeenNode, SeenEvidence } from "../evidence/seen.js";

const STARVED = { perCpu: STARVED_PER_CPU, memoryStallPercent: 25, answerSeconds: 1 };
const BY_STARVATION = [
  ...["node.slow", "node.not-ready", "disk.slow", "etcd.no-quorum", "service.crashing", "controllers.not-working"],
  ...["pod.crash-loop", "rancher.down", "etcd.members", "api.ready", "api.endpoint", "api.vip", "nodes.ready"],
  ...["network.probe", "network.pods", "dns.service", "ingress.response", "ingress.url", "ingress.rancher"],
];
const WAIT_LONGER = "`LABWRIGHT_PATIENCE=3` makes Labwright wait three times as long.";

const slowness = { area: "load", isSlowness: true } as const satisfies Partial<Cause>;

export const workstationStarved: Cause = {
  ...slowness,
  id: "workstation.starved",
  title: "This machine is overloaded",
  explanation:
    "Labwright's own work takes 8 times as long as on a free CPU, or longer. Answers then come late, and a lab that runs on this machine is starved too. Deadlines are stretched, and it never ends an `up`.",
  hint: "What else is your own machine doing?",
  leadsTo: { anywhere: ["node.starved", ...BY_STARVATION] },
  find({ workstation }) {
    if (!isStarved(workstation)) return [];
    const { slowdown, average, cpus } = workstation;
    const evidence = [
      `Work takes ${slowdown.toFixed(0)} times as long as on a free CPU`,
      ...(average === undefined ? [] : [`The load is ${average.toFixed(1)}, on ${cpus} CPUs`]),
    ];
    const fix = `Close what keeps this machine busy, and try again. ${WAIT_LONGER}`;
    return [{ problem: "this machine is overloaded, so all is slow", evidence, fix }];
  },
};

export const nodeStarved: Cause = {
  ...slowness,
  id: "node.starved",
  title: "A node is short of CPU time or memory",
  explanation:
    "Eight or more processes wait for each of its CPUs, or all of them stand still for memory a quarter of the time. Leases run out, and services restart. A node in a container shows the load of its host. While the node still answers quickly, it is a warning. It never ends an `up`.",
  hint: "What do `uptime` and `top` say on each node?",
  leadsTo: { anywhere: BY_STARVATION },
  find: ({ nodes }) =>
    nodes.flatMap((node): Finding[] => {
      const evidence = shortagesOf(node);
      if (evidence.length === 0) return [];
      const fix = `Stop what keeps NODES busy, or give the machine more CPUs and memory. ${WAIT_LONGER}`;
      const warning = node.answerSeconds < STARVED.answerSeconds && Object.keys(node.slow).length === 0;
      return [{ nodes: [node.name], problem: "is overloaded, so all is slow there", evidence, fix, warning }];
    }),
};

export const nodeSlow: Cause = {
  ...slowness,
  id: "node.slow",
  title: "A node is slow to answer",
  explanation:
    "Something that should take a moment has taken 8 seconds or more, and no load explains it. A command that finished late is timed again after the other questions. Of a command that did not finish, nothing more is known: it may be slow, or hang. It never ends an `up`.",
  hint: "Time a few simple commands on each node.",
  find: ({ nodes }) =>
    nodes
      .filter(({ slow }) => Object.keys(slow).length > 0)
      .map(({ name, slow }) => ({
        nodes: [name],
        problem: "is slow to answer",
        evidence: Object.entries(slow).map(([what, seconds]) => `${name}: ${seconds} s for ${what}`),
        fix: `Run that by hand on NODES, to see what it waits for: a busy disk or host, or a service that hangs. ${WAIT_LONGER}`,
      })),
};

export function isStarved(
  workstation: SeenEvidence["workstation"],
): workstation is NonNullable<SeenEvidence["workstation"]> {
  return workstation !== undefined && workstation.slowdown >= STARVED.perCpu;
}

export function shortagesOf(node: SeenNode): string[] {
  if (!node.wasAsked("load")) return [];
  const { average, runnable, cpus, memoryStallPercent } = load(node.said("load"));
  // The average outlasts the load.
  const isCrowded = Math.min(average, runnable) / cpus >= STARVED.perCpu;
  return [
    ...(isCrowded ? [`${node.name}: the load is ${average}, and ${runnable} processes want its ${cpus} CPUs`] : []),
    ...(memoryStallPercent >= STARVED.memoryStallPercent
      ? [`${node.name}: all work waits for memory ${memoryStallPercent}% of the time`]
      : []),
  ];
}
