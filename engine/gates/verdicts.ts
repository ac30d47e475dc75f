import type { Verdict } from "../contracts/check.js";
import { listOf } from "../contracts/phrases.js";

/** What is wrong with one node, as a phrase that follows its name. */
export interface Fault {
  node: string;
  problem: string;
}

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
