import { recordHealth } from "../../../engine/doctor/description/record.js";
import { requireHealth } from "../../../engine/doctor/health.js";
import type { ResourceType } from "../resource-type.js";

export const gates: ResourceType<"gates"> = {
  async apply(inputs, _previous, call) {
    const results = await requireHealth(inputs, call);
    await recordHealth(inputs, call);
    return { results };
  },

  updates: ({ plan }) => (plan?.gates.run === "changes" ? undefined : "always"),
};
