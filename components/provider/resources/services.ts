// Both read the nodes and the user's files, which no input describes, so they run at every update.
import { provision } from "../../../engine/provisioning/index.js";
import { applyServices, removeServices } from "../../../engine/services/index.js";
import type { ResourceType } from "../resource-type.js";

export const services: ResourceType<"services"> = {
  apply: applyServices,
  remove: (state, call) => removeServices(state, state, call),
  updates: () => "always",
};

export const provisioning: ResourceType<"provisioning"> = {
  async apply(inputs, _previous, call) {
    await provision(inputs, call);
    return {};
  },

  updates: () => "always",
};
