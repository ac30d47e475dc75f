// Takes each cause one step further back, to the difference that is nearest to it. Pure.
import { groupBy, intersection, sortBy, uniq } from "es-toolkit";
import type { CauseReport } from "../../contracts/cause.js";
import type { CheckResult } from "../../contracts/check.js";
import { excerpt } from "../../contracts/phrases.js";
import { isTurnedOff as isAmong } from "../../gates/runner.js";
import type { Kind } from "../description/description.js";
import type { Difference, Inspection } from "../inspection/inspection.js";
import { fixOf, summaryOf } from "../rank.js";
import { errorsOf, namingError, nearness, type Symptom } from "./nearness.js";

/** The causes that say what fails and leave open why, with the kinds of difference that would say it. */
const SYMPTOMS: [ids: string[], deeper: Kind[] | "any"][] = [
  [["unknown", "docker.down", "service.crashing", "node.not-ready", "pod.crash-loop", "etcd.no-quorum"], "any"],
  [
    ["etcd", "api", "api-proxy", "controllers", "scheduler", "kubelet", "kube-proxy"].map((part) => `${part}.stopped`),
    "any",
  ],
  [
    ["controllers.not-working", "ssh.forwarding", "ingress.not-scheduled"],
    ["file", "container", "unit"],
  ],
  [
    ["network.plugin-missing", "network.overlay-down"],
    ["object", "unit"],
  ],
  [
    ["network.port-blocked", "network.overlay-blocked", "network.mtu"],
    ["route", "device", "neighbour", "setting"],
  ],
  [["network.forward-rejected"], ["route", "device", "neighbour", "setting", "file", "object"]],
];
const IDS: Record<Difference["source"], string> = {
  record: "change.since-healthy",
  peers: "change.unlike-peers",
  check: "error.traced",
  error: "error.traced",
};
const LEAST_NEARNESS = 6;
// A gate that only ran out of time says little about where to look.
const LEAST_FOR_UNSEEN = 8;
const DOUBT_OF_UNCHANGED = 9;
const MOST_EVIDENCE = 8;

/** All that is known of one thing. */
interface Suspect {
  differences: Difference[];
  nearness: number;
}

/** `unexplained` are the gates behind the cause `unknown`. Also returns the differences, the nearest first. */
export function trace(
  causes: CauseReport[],
  unexplained: CheckResult[],
  inspection: Inspection,
  isSlowness: (cause: CauseReport) => boolean,
): { causes: CauseReport[]; ranked: Difference[] } {
  const things = Object.values(
    groupBy(withoutSockets(inspection.differences), ({ kind, name, nodes }) => `${kind} ${name} ${nodes.join()}`),
  );
  const scores = new Map<Difference, number>();
  const roots = new Map<Difference[], CauseReport>();
  const traced = causes.flatMap((cause): CauseReport[] => {
    const isUnknown = cause.id === "unknown";
    if (isSlowness(cause) || (isUnknown && unexplained.length === 0)) return [cause];
    const symptom: Symptom = { ...cause, ids: isUnknown ? unexplained.map(({ id }) => id) : [cause.id] };
    const suspects = suspectsOf(things, symptom, inspection);
    for (const { differences, nearness } of suspects)
      for (const one of differences) scores.set(one, Math.max(nearness, scores.get(one) ?? 0));
    const least = isUnknown && unexplained.every(({ unseen }) => unseen) ? LEAST_FOR_UNSEEN : LEAST_NEARNESS;
    const [best] = suspects.filter(({ nearness }) => nearness >= least);
    if (!best) return [isUnknown ? withBestEvidence(cause, symptom, suspects, inspection) : cause];
    if (!isDeeper(best.differences[0]!, cause)) return [withChange(cause, best.differences)];

    const known = roots.get(best.differences);
    const root = known ?? reportOf(best.differences, symptom, inspection);
    const own = isUnknown ? unexplained : [cause];
    root.consequences.push(...own.map(({ id, nodes, summary }) => ({ id, nodes, summary })), ...cause.consequences);
    roots.set(best.differences, root);
    return known ? [] : [root];
  });
  const standing = things.filter((differences) => {
    const fault = differences.find((one) => one.fault)?.fault;
    // A Service has no pods while the cluster is broken, whatever has broken it.
    const standsAlone = fault === "boot.will-fail" && (roots.size === 0 || !isAsRecorded(differences, inspection));
    return fault && !roots.has(differences) && (standsAlone || traced.length === 0);
  });
  return {
    causes: [
      ...sortBy(traced, [(cause) => Number(cause.id === "unknown" || isSlowness(cause))]),
      ...standing.map(standingReport),
    ],
    ranked: sortBy(inspection.differences, [(one) => -(scores.get(one) ?? 0)]),
  };
}

/** A socket goes with its program. */
function withoutSockets(differences: Difference[]): Difference[] {
  const off = differences.filter(({ kind, how }) => kind === "unit" && (how === "stopped" || how === "failed"));
  const goesWith = ({ name, nodes }: Difference, unit: Difference): boolean =>
    name.endsWith(`/${unit.name.replace(/\.\w+$/, ".sock")}`) && intersection(nodes, unit.nodes).length > 0;
  return differences.filter((one) => !off.some((unit) => goesWith(one, unit)));
}

function suspectsOf(things: Difference[][], symptom: Symptom, inspection: Inspection): Suspect[] {
  const suspects = things.flatMap((differences): Suspect[] => {
    const scores = differences.flatMap((one) => nearness(one, symptom, inspection.errors) ?? []);
    // Each further way in which it stands out counts a little.
    return scores.length > 0 ? [{ differences, nearness: Math.max(...scores) + scores.length - 1 }] : [];
  });
  return sortBy(suspects, [
    ({ differences, nearness }) => (isAsRecorded(differences, inspection) ? DOUBT_OF_UNCHANGED : 0) - nearness,
  ]);
}

/** What is as it was when the lab was healthy has likely been let down by something else. */
function isAsRecorded(differences: Difference[], { recordedAt }: Inspection): boolean {
  return recordedAt !== undefined && differences.every(({ source }) => source === "error" || source === "check");
}

function isDeeper({ kind, name, how }: Difference, { id, summary }: CauseReport): boolean {
  const deeper = SYMPTOMS.find(([ids]) => isAmong(id, ids))?.[1] ?? [];
  const isOff = ["unit", "container", "device"].includes(kind) && ["stopped", "failed", "gone"].includes(how);
  const isTold = id !== "unknown" && isOff && summary.toLowerCase().includes(name.replace(/\.(service|socket)$/, ""));
  return !isTold && (deeper === "any" || deeper.includes(kind));
}

function reportOf(differences: Difference[], symptom: Symptom, { errors, recordedAt }: Inspection): CauseReport {
  const [first] = differences as [Difference];
  const change = differences.find(({ source }) => source === "record");
  const fault = differences.find(({ fault }) => fault && fault !== "boot.will-fail")?.fault;
  const error = differences.some(({ source }) => source === "error")
    ? undefined
    : (differences.map((one) => namingError(one, errors)).find(Boolean) ?? errorsOf(symptom, errors)[0]);
  const evidence = [
    ...(change ? [`Since the lab was healthy at ${recordedAt?.replace(/\.\d+/, "")}: ${change.summary}`] : []),
    ...differences.flatMap((one) => (one === first || one === change ? one.details : [one.summary, ...one.details])),
  ];
  return {
    id: fault ?? IDS[(change ?? first).source],
    nodes: first.nodes,
    summary: summaryOf({ nodes: first.nodes, problem: first.summary }),
    evidence: [...uniq(evidence).slice(0, MOST_EVIDENCE), ...(error ? [quoted(error)] : [])].map(excerpt),
    fix: fixOf(fault || !change?.fix.includes("repair") ? first : change),
    consequences: [],
  };
}

function standingReport(differences: Difference[]): CauseReport {
  const { fault = "", nodes, summary, details, ...own } = differences.find((one) => one.fault)!;
  const change = differences.find(({ source }) => source === "record");
  const problem = fault === "boot.will-fail" ? `${summary}, which will stop it at its next start` : summary;
  return {
    id: fault,
    nodes,
    summary: summaryOf({ nodes, problem }),
    evidence: [...details, ...(change ? [`Since the lab was healthy: ${change.summary}`, ...change.details] : [])].map(
      excerpt,
    ),
    fix: fixOf({ nodes, fix: change?.fix.includes("repair") ? change.fix : own.fix }),
    consequences: [],
  };
}

function withChange(cause: CauseReport, differences: Difference[]): CauseReport {
  const { source, nodes, summary } = differences.find((one) => one.source === "record") ?? differences[0]!;
  const isElsewhere = nodes.length > 0 && cause.nodes.length > 0 && intersection(nodes, cause.nodes).length === 0;
  const line = `${source === "record" ? "Since the lab was healthy: " : ""}${summaryOf({ nodes, problem: summary })}`;
  return isElsewhere ? cause : { ...cause, evidence: [...cause.evidence, excerpt(line)] };
}

function withBestEvidence(
  cause: CauseReport,
  symptom: Symptom,
  suspects: Suspect[],
  { errors }: Inspection,
): CauseReport {
  const near = suspects.slice(0, 3).map(({ differences: [{ nodes, summary } = { nodes: [], summary: "" }] }) => {
    return `It may be unrelated: ${summaryOf({ nodes, problem: summary })}`;
  });
  const lines = [...errorsOf(symptom, errors).slice(0, 3).map(quoted), ...near];
  return { ...cause, evidence: [...cause.evidence, ...lines.map(excerpt)] };
}

function quoted({ from, node, line }: Inspection["errors"][number]): string {
  return `${from}${node && !from.startsWith("the gate") ? ` on ${node}` : ""}: ${line}`;
}
