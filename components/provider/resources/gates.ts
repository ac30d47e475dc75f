import { gateError } from "../../../engine/checks/gates/index.js";
import { checkLab } from "../../../engine/operations/check-lab.js";
import type { ResourceType } from "../resource-type.js";

export const gates: ResourceType<"gates"> = {
  async apply(inputs, _previous, call) {
    const results = await checkLab(inputs, inputs.plan.gates.timeoutSeconds, call);
    const failure = gateError(results);
    if (failure) throw failure;
    return { results };
  },

  updates: ({ plan }) => (plan?.gates.run === "changes" ? undefined : "always"),
};
