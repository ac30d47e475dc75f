import { loadDistro } from "../../../engine/catalogue.js";
import { withFleet } from "../../../engine/lab/fleet.js";
import { refuseUnsafeChange } from "../../../engine/lifecycle/cluster-changes.js";
import { installCluster } from "../../../engine/lifecycle/install.js";
import { isRewinding } from "../../state/held-plan.js";
import { preflightOnce } from "../preflight-once.js";
import type { ResourceType } from "../resource-type.js";

/** The footprint uninstalls it. */
export const installation: ResourceType<"installation"> = {
  apply: (inputs, previous, call) =>
    installCluster(
      inputs,
      { previous, rewound: isRewinding(inputs.plan.name), preflight: () => preflightOnce(inputs, call) },
      call,
    ),

  async inspect(stored, call) {
    const distro = await loadDistro(stored.plan.cluster.kind);
    return withFleet(stored, (fleet) => distro.install.inspect({ ...fleet, state: stored.state }, call));
  },

  reviewChange({ plan: installed }, { plan }) {
    if (plan && !isRewinding(installed.name)) refuseUnsafeChange(installed, plan);
  },
};
