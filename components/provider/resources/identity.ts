import { loadDistro } from "../../../engine/catalogue.js";
import type { ResourceType } from "../resource-type.js";

export const identity: ResourceType<"identity"> = {
  apply: async ({ plan }, _previous, call) => ({
    identity: await (await loadDistro(plan.cluster.kind)).install.createIdentity(plan, call),
  }),

  updates: () => "never",
};
