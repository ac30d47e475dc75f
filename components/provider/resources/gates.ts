import { gateError } from "../../../engine/checks/gates/index.js";
import { checkLab } from "../../../engine/operations/check-lab.js";
import { watched } from "../../../engine/operations/watch.js";
import type { ResourceType } from "../resource-type.js";

export const gates: ResourceType<"gates"> = {
  apply: (inputs, _previous, call) =>
    watched("gates", { ...inputs, prepared: true }, call, async (context) => {
      const results = await checkLab(inputs, inputs.plan.gates.timeoutSeconds, context);
      const failure = gateError(results);
      if (failure) throw failure;
      return { results };
    }),

  updates: ({ plan }) => (plan?.gates.run === "changes" ? undefined : "always"),
};
