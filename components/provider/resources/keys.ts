import { newSeed } from "../../../engine/host/keys.js";
import { forgetLab, recordLab } from "../../../engine/lab/record.js";
import type { ResourceType } from "../resource-type.js";
import { prepareLab, reviewPlan } from "./scope.js";

/** What is left of a scope where another provider makes the machines. */
export const keys: ResourceType<"keys"> = {
  async apply({ plan }, previous, call) {
    await prepareLab(plan, call);
    recordLab(plan, call.urn);
    return { seed: previous?.seed ?? newSeed() };
  },

  remove: ({ plan }, call) => Promise.resolve(forgetLab(plan.name, call.urn)),

  reviewChange: reviewPlan,
};
