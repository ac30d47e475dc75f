import { requireHealth } from "../../../engine/doctor/health.js";
import type { ResourceType } from "../resource-type.js";

export const gates: ResourceType<"gates"> = {
  apply: async (inputs, _previous, call) => ({ results: await requireHealth(inputs, call) }),

  updates: ({ plan }) => (plan?.gates.run === "changes" ? undefined : "always"),
};
