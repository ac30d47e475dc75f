import { count } from "../../../contracts/phrases.js";
import type { Gate } from "../../../gates/gate.js";
import { fail, pass } from "../../../gates/verdicts.js";
import { type IngressController, readIngressController, unmet } from "../operators.js";

export const ingressController: Gate<IngressController> = {
  id: "ingress.controller",
  needs: ["api.ready"],
  cheap: true,

  observe: ({ api }, signal) => readIngressController(api, signal),

  // Available alone ignores the canary, and puts up with a missing router for an hour.
  judge({ spec: { replicas = 2 }, status: { conditions, availableReplicas } }) {
    const routers = `${availableReplicas} of ${count(replicas, "router")} available`;
    const problem =
      unmet(conditions, { Available: "True", Degraded: "False", CanaryChecksSucceeding: "True" }) ??
      (availableReplicas < Math.max(replicas, 1) ? routers : undefined);
    if (!problem) return pass(`${routers}, and the canary answers`);
    return fail(
      [],
      `The IngressController default is not well: ${problem}`,
      "Look at the pods of openshift-ingress, and check that the apps domain resolves.",
    );
  },
};
