import { loadDistro } from "../../../engine/catalogue.js";
import type { InstallRequest } from "../../../engine/contracts/distro.js";
import type { Context } from "../../../engine/contracts/events.js";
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
    const released = new Set<string>();
    // The installer reaches only the plan's nodes, so those that have left are cleaned from here.
    const release = async (isLeaving: (name: string) => boolean, context: Context): Promise<void> => {
      if (!previous) return;
      const nodes = previous.plan.nodes.filter(({ name }) => isLeaving(name) && !released.has(name));
      await withFleet({ ...previous, plan: { ...previous.plan, nodes } }, (fleet) => distro.remove(fleet, context));
      for (const { name } of nodes) released.add(name);
    };
    const request: InstallRequest = {
      identity: inputs.identity,
      previous: previous?.state,
      preflight: () => preflightOnce(inputs, call),
      release: (node, context) => release((name) => name === node, context),
      prove: (proof, context) => proveLab(inputs, proof, context),
    };
    const installed = await watched("install", { ...inputs, prepared: true, state: inputs.identity }, call, (context) =>
      withFleet(inputs, (fleet) => distro.install(fleet, request, context)),
    );
    await release((name) => !clusterNodes(inputs.plan).some((node) => node.name === name), call);
    return installed;
  },

  async inspect(state, call) {
    const distro = await loadDistro(state.plan.cluster.kind);
    return withFleet(state, (fleet) => distro.inspect(fleet, call));
  },
};
