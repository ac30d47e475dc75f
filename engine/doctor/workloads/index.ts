// What is wrong with the users' own applications. None of it makes the lab unhealthy.
import { sortBy, uniqBy } from "es-toolkit";
import type { Plan } from "../../contracts/plan.js";
import type { KubernetesApi } from "../../kubernetes/api.js";
import type { WorkloadProblem } from "../inspection/inspection.js";
import { readObjects, type Objects } from "./objects.js";
import { claimProblems, controllerProblems, ruleProblems } from "./others.js";
import { podProblems } from "./pods.js";
import { ingressProblems, serviceProblems } from "./routing.js";

const ANALYSERS = [controllerProblems, claimProblems, serviceProblems, ingressProblems, ruleProblems];

export async function findWorkloadProblems(
  api: KubernetesApi,
  plan: Plan,
  signal: AbortSignal,
): Promise<WorkloadProblem[]> {
  return analyse(await readObjects(api, plan, signal));
}

/** Pure. */
export function analyse(objects: Objects): WorkloadProblem[] {
  const placeOf = ({ namespace, object }: WorkloadProblem): string => `${namespace} ${object}`;
  // The replicas of a workload all fail alike.
  const all = [...uniqBy(podProblems(objects), placeOf), ...ANALYSERS.flatMap((analyser) => analyser(objects))];
  return sortBy(
    uniqBy(all, (problem) => `${placeOf(problem)} ${problem.summary}`),
    [placeOf],
  );
}
