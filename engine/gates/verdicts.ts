import type { Verdict } from "../contracts/check.js";

/** What is wrong with one node, as a phrase that follows its name. */
export interface Fault {
  node: string;
  problem: string;
}

const MOST_LISTED = 5;
const LONGEST_EXCERPT = 400;

export function pass(summary: string): Verdict {
  return { status: "pass", nodes: [], summary };
}

export function skipped(summary: string): Verdict {
  return { status: "skipped", nodes: [], summary };
}

export function fail(nodes: string[], summary: string, fix: string): Verdict {
  return { status: "fail", nodes: [...new Set(nodes)], summary, fix };
}

/** Blames the nodes of the faults. Nodes with the same problem share a phrase. */
export function failOn(faults: Fault[], fix: string): Verdict {
  const nodesWith = (problem: string): string[] => faults.filter((f) => f.problem === problem).map((f) => f.node);
  const problems = [...new Set(faults.map(({ problem }) => problem))];
  const phrases = problems.map((problem) => `${listOf(nodesWith(problem))}: ${problem}`);
  return fail(
    faults.map(({ node }) => node),
    listOf(phrases, "; "),
    fix,
  );
}

export function faultsOf<T extends { node: string }>(items: T[], problemOf: (item: T) => string | undefined): Fault[] {
  return items.flatMap((item) => {
    const problem = problemOf(item);
    return problem === undefined ? [] : [{ node: item.node, problem }];
  });
}

export function listOf(items: string[], separator = ", "): string {
  const rest = items.length - MOST_LISTED;
  return [...items.slice(0, MOST_LISTED), ...(rest > 0 ? [`and ${rest} more`] : [])].join(separator);
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

/** The start of a reply, on one line. */
export function excerpt(text: string): string {
  const line = text.replace(/\s+/g, " ").trim();
  return line.length > LONGEST_EXCERPT ? `${line.slice(0, LONGEST_EXCERPT)}…` : line;
}
