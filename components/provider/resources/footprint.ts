import { clusterNodes } from "../../../engine/contracts/plan.js";
import { removeCluster } from "../../../engine/lifecycle/admission.js";
import type { Inputs } from "../../resource-shapes.js";
import { isRewinding } from "../../state/held-plan.js";
import { preflightOnce } from "../preflight-once.js";
import type { ResourceType } from "../resource-type.js";

/** Saved before the installer runs, so that `destroy` cleans the nodes even if no install ever finished. */
export const footprint: ResourceType<"footprint"> = {
  async apply(inputs, previous, call) {
    // No machine may join the footprint unchecked, or `destroy` could wipe someone else's cluster from it.
    const known = previous ? machinesOf(previous) : [];
    // Those that a reset brings back were checked before their checkpoint.
    const hasNew = !isRewinding(inputs.plan.name) && machinesOf(inputs).some((machine) => !known.includes(machine));
    if (hasNew) await preflightOnce(inputs, call);
    return {};
  },

  remove: removeCluster,
};

function machinesOf({ plan, machines }: Inputs<"footprint">): string[] {
  return clusterNodes(plan).map(({ name }) => {
    const machine = machines.find((found) => found.name === name);
    return [name, machine?.instanceId, machine?.login.host, machine?.login.hostKey].join();
  });
}
