export type Pair = readonly [string, string];

// The search doubles with each further culprit, and so many broken nodes point at the network anyway.
const MOST_CULPRITS = 10;

/** The smallest set of nodes that has a part in every failing pair. Where several sets tie, all of them. */
export function blamePairs(failing: Pair[]): string[] {
  const involved = [...new Set(failing.flat())].sort();
  for (let size = 1; size <= MOST_CULPRITS; size++) {
    const culprits = new Set(covers(failing, size).flat());
    if (culprits.size > 0) return involved.filter((node) => culprits.has(node));
  }
  return involved;
}

function covers(pairs: Pair[], size: number): string[][] {
  const [first] = pairs;
  if (!first) return [[]];
  if (size === 0) return [];
  return first.flatMap((node) => {
    const unexplained = pairs.filter((pair) => !pair.includes(node));
    return covers(unexplained, size - 1).map((others) => [node, ...others]);
  });
}

/** The value that more hold than any other; undefined on a tie. */
export function prevailing(values: string[]): string | undefined {
  const votes = (value: string): number => values.filter((other) => other === value).length;
  const [first, second] = [...new Set(values)].sort((a, b) => votes(b) - votes(a));
  return first !== undefined && second !== undefined && votes(first) === votes(second) ? undefined : first;
}
