import { loadDistro } from "../../../engine/catalogue.js";
import { withFleet } from "../../../engine/operations/fleet.js";
import type { ResourceType } from "../resource-type.js";

export const installation: ResourceType<"installation"> = {
  async apply(inputs, previous, call) {
    const distro = await loadDistro(inputs.plan.cluster.kind);
    const request = { identity: inputs.identity, previous: previous?.state };
    return withFleet(inputs, (fleet) => distro.install(fleet, request, call));
  },

  async inspect(state, call) {
    const distro = await loadDistro(state.plan.cluster.kind);
    return withFleet(state, (fleet) => distro.inspect(fleet, call));
  },

  async remove(state, call) {
    const distro = await loadDistro(state.plan.cluster.kind);
    await withFleet(state, (fleet) => distro.remove(fleet, call));
  },
};
