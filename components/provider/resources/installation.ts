import { loadDistro } from "../../../engine/catalogue.js";
import type { Context } from "../../../engine/contracts/events.js";
import { clusterNodes } from "../../../engine/contracts/plan.js";
import type { Installation } from "../../../engine/distros/distro.js";
import { requirePreflight } from "../../../engine/doctor/preflight.js";
import { withFleet } from "../../../engine/lab/fleet.js";
import type { Lab } from "../../../engine/lab/lab.js";
import { perPulumiRun } from "../../../engine/lab/pulumi-run.js";
import { removeCluster } from "../../../engine/lifecycle/admission.js";
import { refuseUnsafeChange } from "../../../engine/lifecycle/cluster-changes.js";
import { installCluster } from "../../../engine/lifecycle/install.js";
import { withHeadStart } from "../../../engine/services/head-start.js";
import type { Inputs } from "../../resource-shapes.js";
import { isRewinding } from "../../state/held-plan.js";
import type { ResourceType } from "../resource-type.js";

/** The footprint uninstalls it. */
export const installation: ResourceType<"installation"> = {
  apply(inputs, previous, call) {
    const occasion = { previous, rewound: isRewinding(inputs.plan.name), preflight: () => preflightOnce(inputs, call) };
    const install = (): Promise<Installation> => installCluster(inputs, occasion, call);
    return previous ? install() : withHeadStart(inputs, install, call);
  },

  async inspect(stored, call) {
    const distro = await loadDistro(stored.plan.cluster.kind);
    return withFleet(stored, (fleet) => distro.install.inspect({ ...fleet, state: stored.state }, call));
  },

  reviewChange({ plan: installed }, { plan }) {
    if (plan && !isRewinding(installed.name)) refuseUnsafeChange(installed, plan);
  },
};

export const identity: ResourceType<"identity"> = {
  apply: async ({ plan }, _previous, call) => ({
    identity: await (await loadDistro(plan.cluster.kind)).install.createIdentity(plan, call),
  }),

  updates: () => "never",
};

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

// In one update, both the footprint and the installation may ask.
const passed = perPulumiRun(() => new Set<string>());

async function preflightOnce(lab: Lab, context: Context): Promise<void> {
  if (passed().has(lab.plan.name)) return;
  await requirePreflight(lab, context);
  passed().add(lab.plan.name);
}
