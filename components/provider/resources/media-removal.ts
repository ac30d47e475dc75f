import { runTask } from "../../../engine/contracts/events.js";
import { storeOf } from "../../../engine/lifecycle/media.js";
import type { ResourceType } from "../resource-type.js";
import { targetOf } from "../targets.js";

/** Whoever can read the datastore could take the cluster's keys from the ISO. */
export const mediaRemoval: ResourceType<"mediaRemoval"> = {
  async apply({ target, mark }, _previous, call) {
    const store = storeOf(await targetOf(target, mark));
    await runTask(call, { phase: "install", title: "Remove the ISO" }, (context) => store.remove(context));
    return {};
  },
};
