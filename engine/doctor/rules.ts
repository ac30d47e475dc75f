// Puts the general causes together with those that features and distros bring.
import { uniq } from "es-toolkit";
import { distros, loadFeatureCauses } from "../catalogue.js";
import { isTurnedOff } from "../gates/runner.js";
import type { Cause, CauseSet, Traits } from "./cause.js";
import { CAUSES } from "./causes/index.js";

export interface Rules extends Traits {
  /** Deepest first: a cause can only explain those after it. */
  causes: Cause[];
}

/** A kind that has no causes of its own, or that a newer version has written into a bundle, gets the general ones. */
export async function rulesFor(kind: string): Promise<Rules> {
  const loaded = await distros.find((distro) => distro.kind === kind)?.loadCauses?.();
  const { own, lacks = [], changes = {}, ...traits } = loaded?.causes ?? {};
  const causes = withOwn([...(await loadFeatureCauses()), { own }]).filter(({ id }) => !isTurnedOff(id, lacks));
  return { ...traits, causes: causes.map((cause) => ({ ...cause, ...changes[cause.id] })) };
}

/** For `explain` and the docs. `kinds` are those that can have the cause, unless all can. */
export async function allCauses(): Promise<(Cause & { kinds?: string[] })[]> {
  const loading = distros.map(async (distro) => ({ kind: distro.kind, ...(await distro.loadCauses?.()) }));
  const sets = (await Promise.all(loading)).flatMap(({ kind, causes }) => (causes ? { kind, ...causes } : []));
  return withOwn([...(await loadFeatureCauses()), ...sets]).map((cause) => {
    const owner = sets.find(({ own = {} }) => Object.values(own).flat().includes(cause));
    const having = owner ? [owner] : sets.filter(({ lacks = [] }) => !isTurnedOff(cause.id, lacks));
    const notes = uniq(sets.flatMap(({ changes }) => changes?.[cause.id]?.note ?? []));
    const kinds = having.length < sets.length ? having.map(({ kind }) => kind) : undefined;
    return { ...cause, explanation: [cause.explanation, ...notes].join(" "), kinds };
  });
}

function withOwn(sets: CauseSet[]): Cause[] {
  return CAUSES.flatMap((cause) => [cause, ...sets.flatMap(({ own }) => own?.[cause.id] ?? [])]);
}
