import { register, unregister } from "../../../engine/addons/rancher/register.js";
import { accessTo } from "../other-lab.js";
import type { ResourceType } from "../resource-type.js";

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
