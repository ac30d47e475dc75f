import { hasKubernetes, type Plan } from "../contracts/plan.js";

/** The first minor that serves the stable version of each. All else that we list is in 1.11 already. */
const SINCE: Partial<Record<string, number>> = {
  priorityclasses: 14,
  mutatingwebhookconfigurations: 16,
  validatingwebhookconfigurations: 16,
  ingresses: 19,
  ingressclasses: 19,
  poddisruptionbudgets: 21,
  horizontalpodautoscalers: 23,
  flowschemas: 29,
  prioritylevelconfigurations: 29,
  validatingadmissionpolicies: 30,
  validatingadmissionpolicybindings: 30,
};

export function isServed(plan: Pick<Plan, "cluster">, resource: string): boolean {
  const since = SINCE[resource];
  return since === undefined || hasKubernetes(plan, since);
}
