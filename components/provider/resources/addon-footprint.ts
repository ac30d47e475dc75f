import { removeAddons } from "../../../engine/addons/index.js";
import { dropContainer } from "../../../engine/addons/rancher/container.js";
import type { ResourceType } from "../resource-type.js";

/** Saved before any add-on is installed, so that one which never came up is removed too. */
export const addonFootprint: ResourceType<"addonFootprint"> = {
  async apply({ plan }, previous, call) {
    if (previous && previous.plan.addons?.rancher?.node !== plan.addons?.rancher?.node)
      await dropContainer(previous, call);
    return {};
  },

  remove: removeAddons,
};
