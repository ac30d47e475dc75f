import { applyAddons, removeAddons } from "../../../engine/addons/index.js";
import { dropContainer } from "../../../engine/addons/rancher/container.js";
import { register, unregister } from "../../../engine/addons/rancher/register.js";
import { recordHealth } from "../../../engine/doctor/description/record.js";
import { accessTo } from "../other-lab.js";
import type { ResourceType } from "../resource-type.js";

/** It reads the user's files and the cluster, which no input describes, so it runs at every update. */
export const addons: ResourceType<"addons"> = {
  async apply(inputs, previous, call) {
    const applied = await applyAddons(inputs, previous?.manifests ?? [], call);
    // They bring webhooks and roles of their own.
    await recordHealth(inputs, call);
    return applied;
  },
  updates: () => "always",
};

/** Saved before any add-on is installed, so that one which never came up is removed too. */
export const addonFootprint: ResourceType<"addonFootprint"> = {
  async apply({ plan }, previous, call) {
    if (previous && previous.plan.addons?.rancher?.node !== plan.addons?.rancher?.node)
      await dropContainer(previous, call);
    return {};
  },

  remove: removeAddons,
};

export const registration: ResourceType<"registration"> = {
  async apply(inputs, previous, call) {
    const wish = inputs.plan.addons?.register;
    if (!wish) throw new Error("The plan registers no cluster.");
    const { name, ...where } = wish;
    const access = "lab" in where ? await accessTo(where.lab, inputs, call) : where;
    const hasMoved =
      previous && (previous.registration.access.url !== access.url || previous.plan.addons?.register?.name !== name);
    if (hasMoved) await unregister(inputs, previous.registration, call);
    return register(inputs, name, access, call);
  },

  remove: (state, call) => unregister(state, state.registration, call),

  updates: ({ plan }) => (plan?.gates.run === "changes" ? undefined : "always"),
};
