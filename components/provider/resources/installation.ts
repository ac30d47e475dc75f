import { shutOutDeparted } from "../../../engine/baseline/index.js";
import { loadDistro } from "../../../engine/catalogue.js";
import type { InstallRequest } from "../../../engine/distros/distro.js";
import type { Context } from "../../../engine/contracts/events.js";
import { clusterNodes, kubeNameOf } from "../../../engine/contracts/plan.js";
import { removeCluster } from "../../../engine/lifecycle/admission.js";
import { proveLab } from "../../../engine/gates/check-lab.js";
import { refuseUnsafeChange, requireQuorumAfter } from "../../../engine/lifecycle/cluster-changes.js";
import { dismiss } from "../../../engine/lifecycle/dismiss.js";
import { withFleet } from "../../../engine/lab/lab.js";
import { labelNodes } from "../../../engine/lifecycle/node-labels.js";
import { snapshotForUpgrade } from "../../../engine/distros/rke2/upgrade.js";
import { watched } from "../../../engine/doctor/watch.js";
import { isRewinding } from "../../state/held-plan.js";
import { preflightOnce } from "../preflight-once.js";
import type { ResourceType } from "../resource-type.js";

/** The footprint uninstalls it. */
export const installation: ResourceType<"installation"> = {
  async apply(inputs, previous, call) {
    const { plan } = inputs;
    const distro = await loadDistro(plan.cluster.kind);
    // With a held plan, the nodes are as it says already, and only our state has to follow.
    const rewound = isRewinding(plan.name);
    const before = rewound ? undefined : previous;
    if (before) {
      await requireQuorumAfter({ ...inputs, plan: before.plan }, plan, call);
      await snapshotForUpgrade(inputs, before.plan, call);
    }

    const released = new Set<string>();
    // The installer reaches only the plan's nodes, so those that have left are cleaned from here.
    const release = async (isLeaving: (name: string) => boolean, context: Context): Promise<void> => {
      if (!before) return;
      const nodes = before.plan.nodes.filter(({ name }) => isLeaving(name) && !released.has(name));
      await removeCluster({ ...before, plan: { ...before.plan, nodes } }, context);
      for (const { name } of nodes) released.add(name);
    };
    const releaseOne = (node: string, context: Context): Promise<void> =>
      release((name) => node === name || node === kubeNameOf(before?.plan ?? plan, name), context);
    const request: InstallRequest = {
      identity: inputs.identity,
      previous: previous?.state,
      rewound,
      preflight: () => preflightOnce(inputs, call),
      release: releaseOne,
      dismiss: (members, kubeconfig, departures, context) =>
        dismiss({ members, kubeconfig, etcd: distro.etcd, release: releaseOne }, departures, context),
      prove: (proof, context) => proveLab(inputs, proof, context),
    };
    const installed = await watched("install", { ...inputs, prepared: true, state: inputs.identity }, call, (context) =>
      withFleet(inputs, (fleet) => distro.install(fleet, request, context)),
    );
    const running = { ...inputs, machines: installed.pinned ?? inputs.machines };
    if (!distro.labelsNodes)
      await withFleet(running, (fleet) => labelNodes(fleet, before?.plan, installed.kubeconfig, call));
    await release((name) => !clusterNodes(plan).some((node) => node.name === name), call);
    const hasDeparted = before?.plan.nodes.some(
      (old) => !plan.nodes.some(({ address, roles }) => address === old.address && roles.join() === old.roles.join()),
    );
    if (hasDeparted) await shutOutDeparted(inputs, call);
    return installed;
  },

  async inspect(stored, call) {
    const distro = await loadDistro(stored.plan.cluster.kind);
    return withFleet(stored, (fleet) => distro.inspect({ ...fleet, state: stored.state }, call));
  },

  reviewChange({ plan: installed }, { plan }) {
    if (plan && !isRewinding(installed.name)) refuseUnsafeChange(installed, plan);
  },
};
