import { loadDistro } from "../../../engine/catalogue.js";
import type { InstallRequest } from "../../../engine/contracts/distro.js";
import { clusterNodes } from "../../../engine/contracts/plan.js";
import { proveLab } from "../../../engine/operations/check-lab.js";
import { withFleet } from "../../../engine/operations/fleet.js";
import { watched } from "../../../engine/operations/watch.js";
import { preflightOnce } from "../preflight-once.js";
import type { ResourceType } from "../resource-type.js";

/** The footprint uninstalls it. */
export const installation: ResourceType<"installation"> = {
  async apply(inputs, previous, call) {
    const distro = await loadDistro(inputs.plan.cluster.kind);
    const request: InstallRequest = {
      identity: inputs.identity,
      previous: previous?.state,
      preflight: () => preflightOnce(inputs, call),
      prove: (proof, context) => proveLab(inputs, proof, context),
    };
    const installed = await watched("install", { ...inputs, prepared: true, state: inputs.identity }, call, (context) =>
      withFleet(inputs, (fleet) => distro.install(fleet, request, context)),
    );
    if (!previous) return installed;

    // The installer reaches only the plan's nodes, so those that have left are cleaned here.
    const staying = new Set(clusterNodes(inputs.plan).map(({ name }) => name));
    const departed = { ...previous.plan, nodes: previous.plan.nodes.filter(({ name }) => !staying.has(name)) };
    await withFleet({ ...previous, plan: departed }, (fleet) => distro.remove(fleet, call));
    return installed;
  },

  async inspect(state, call) {
    const distro = await loadDistro(state.plan.cluster.kind);
    return withFleet(state, (fleet) => distro.inspect(fleet, call));
  },
};
