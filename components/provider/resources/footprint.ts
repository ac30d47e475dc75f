import { loadDistro } from "../../../engine/catalogue.js";
import { withFleet } from "../../../engine/operations/fleet.js";
import type { ResourceType } from "../resource-type.js";

/** Saved before the installer runs, so that `destroy` cleans the nodes even if no install ever finished. */
export const footprint: ResourceType<"footprint"> = {
  async apply(inputs, _previous, call) {
    const distro = await loadDistro(inputs.plan.cluster.kind);
    await withFleet(inputs, (fleet) => distro.refuseOtherClusters(fleet, inputs.identity, call));
    return {};
  },

  async remove(state, call) {
    const distro = await loadDistro(state.plan.cluster.kind);
    await withFleet(state, (fleet) => distro.remove(fleet, call));
  },
};
