import { randomUUID } from "node:crypto";
import { runTask } from "../../../engine/contracts/events.js";
import { ensureMedia, mediaFlaws, mediaMakerOf, storeOf } from "../../../engine/lifecycle/media.js";
import type { ResourceType } from "../resource-type.js";
import { targetOf } from "../targets.js";

/** Saved before any machine boots it, because the cluster's keys are in it. The scope's sweep removes it. */
export const media: ResourceType<"media"> = {
  async apply(inputs, previous, call) {
    const target = await targetOf(inputs.plan.target, inputs.mark);
    const identity = await ensureMedia({ ...inputs, target }, previous?.identity, call);
    if (identity === previous?.identity) return { identity, booting: previous.booting };
    return { identity, booting: { image: randomUUID(), user: (await mediaMakerOf(inputs.plan)).user } };
  },

  inspect: async (state, call) =>
    mediaFlaws({ ...state, target: await targetOf(state.plan.target, state.mark) }, state.identity, call),
};

/** Whoever can read the datastore could take the cluster's keys from the ISO. */
export const mediaRemoval: ResourceType<"mediaRemoval"> = {
  async apply({ target, mark }, _previous, call) {
    const store = storeOf(await targetOf(target, mark));
    await runTask(call, { phase: "install", title: "Remove the ISO" }, (context) => store.remove(context));
    return {};
  },
};
