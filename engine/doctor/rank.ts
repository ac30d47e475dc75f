import { difference, groupBy, sortBy, uniq } from "es-toolkit";
import type { CauseReport } from "../contracts/cause.js";
import type { CheckResult } from "../contracts/check.js";
import { excerpt, listOf } from "../contracts/phrases.js";
import { isTurnedOff as isAmong } from "../gates/runner.js";
import type { Cause, Effects, Finding } from "./cause.js";
import { together } from "./causes/effects.js";

export interface CauseFinding extends Finding {
  cause: Cause;
  nodes: string[];
  evidence: string[];
}

/** Something that is wrong, and the root cause that it is told under. */
interface Link {
  nodes: string[];
  effects: Effects;
  root: CauseReport;
}

const MOST_EVIDENCE = 8;

/** One finding for each problem, however many nodes have it. */
export function merge(cause: Cause, findings: Finding[]): CauseFinding[] {
  return Object.values(groupBy(findings, ({ problem, warning }) => `${problem} ${warning}`)).map((alike) => ({
    ...(alike[0] as Finding),
    cause,
    nodes: uniq(alike.flatMap(({ nodes = [] }) => nodes)).sort((a, b) => a.localeCompare(b, "en", { numeric: true })),
    evidence: uniq(alike.flatMap(({ evidence = [] }) => evidence)),
  }));
}

export function summaryOf({ nodes, problem }: Pick<CauseFinding, "nodes" | "problem">): string {
  return nodes.length > 0
    ? `${listOf(nodes)}: ${problem}`
    : problem.replace(/^[a-z](?!tcd)/, (first) => first.toUpperCase());
}

export function fixOf({ nodes, fix }: Pick<CauseFinding, "nodes" | "fix">): string {
  return fix.replaceAll("NODES", () => listOf(nodes));
}

/**
 * Findings come deepest first. What an earlier one explains is folded under that one's root, and so is a failed gate.
 * Returns the roots, and the failed gates that nothing explains.
 */
export function rank(
  findings: CauseFinding[],
  failedGates: CheckResult[],
  alwaysFollow: string[],
): { causes: CauseReport[]; unexplained: CheckResult[] } {
  const causes: CauseReport[] = [];
  const links: Link[] = [];
  const slow: CauseReport[] = [];
  for (const finding of sortBy(findings, [({ partOf }) => Number(partOf !== undefined)])) {
    const { id, leadsTo } = finding.cause;
    const effects = together(finding.leadsTo ?? leadsTo ?? {}, { anywhere: alwaysFollow });
    const { explained, left } = explain(finding.partOf ?? id, finding.nodes, links);
    for (const [root, nodes] of explained) {
      root.consequences.push({ id, nodes, summary: summaryOf({ ...finding, nodes }) });
      links.push({ nodes, effects, root });
    }
    if (!left) continue;
    const root = report({ ...finding, nodes: left });
    causes.push(root);
    if (finding.cause.isSlowness) slow.push(root);
    links.push({ nodes: left, effects, root });
  }

  const faultsFirst = sortBy(links, [({ root }) => Number(slow.includes(root))]);
  const unexplained = failedGates.filter(({ id, nodes, summary, unseen }) => {
    const { explained, left } = explain(id, nodes, faultsFirst);
    // Slowness explains any gate that could not observe.
    const [root] = left ? (unseen ? slow : []) : explained.keys();
    root?.consequences.push({ id, nodes, summary });
    return root === undefined;
  });
  return { causes: [...difference(causes, slow), ...slow], unexplained };
}

/** `left` is undefined once all of it is explained. */
function explain(
  id: string,
  nodes: string[],
  links: Link[],
): { explained: Map<CauseReport, string[]>; left?: string[] } {
  const rootFor = (node?: string): CauseReport | undefined =>
    links.find(({ nodes, effects: { here = [], anywhere = [] } }) => {
      const isHere = node === undefined || nodes.includes(node);
      return isAmong(id, anywhere) || (isHere && isAmong(id, here));
    })?.root;
  const explained = new Map<CauseReport, string[]>();
  if (nodes.length === 0) {
    const root = rootFor();
    return root ? { explained: explained.set(root, []) } : { explained, left: [] };
  }
  const left = nodes.filter((node) => {
    const root = rootFor(node);
    if (root) explained.set(root, [...(explained.get(root) ?? []), node]);
    return !root;
  });
  return { explained, left: left.length > 0 ? left : undefined };
}

function report(finding: CauseFinding): CauseReport {
  const rest = finding.evidence.length - MOST_EVIDENCE;
  return {
    id: finding.cause.id,
    nodes: finding.nodes,
    summary: summaryOf(finding),
    evidence: [...finding.evidence.slice(0, MOST_EVIDENCE).map(excerpt), ...(rest > 0 ? [`and ${rest} more`] : [])],
    fix: fixOf(finding),
    consequences: [],
  };
}
