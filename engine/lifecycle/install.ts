import { shutOutDeparted } from "../baseline/index.js";
import { loadDistro } from "../catalogue.js";
import type { Context } from "../contracts/events.js";
import { clusterNodes, kubeNameOf, type NodePlan, type Plan } from "../contracts/plan.js";
import type { Installation, InstallRequest } from "../distros/distro.js";
import { watched } from "../doctor/watch.js";
import { proveLab } from "../gates/check-lab.js";
import { withFleet } from "../lab/fleet.js";
import type { InstalledLab, Lab } from "../lab/lab.js";
import { removeCluster } from "./admission.js";
import { requireQuorumAfter } from "./cluster-changes.js";
import { dismiss } from "./dismiss.js";
import { labelNodes } from "./node-labels.js";

interface Occasion extends Pick<InstallRequest, "rewound" | "preflight"> {
  previous?: InstalledLab;
}

/** Installs the lab's cluster, or brings it in line with the plan. */
export async function installCluster(
  lab: Lab & { identity: string },
  { previous, ...occasion }: Occasion,
  context: Context,
): Promise<Installation> {
  const { plan, identity } = lab;
  const distro = await loadDistro(plan.cluster.kind);
  // After a reset the nodes are as the plan says already, and only our state has to follow.
  const before = occasion.rewound ? undefined : previous;
  const release = releaser(before);
  const request: InstallRequest = {
    ...occasion,
    identity,
    previous: previous?.state,
    release: (node, context) =>
      release((name) => [name, kubeNameOf(before?.plan ?? plan, name)].includes(node), context),
    dismiss: (members, kubeconfig, departures, context) =>
      dismiss({ members, kubeconfig, etcd: distro.connect.etcd, release: request.release }, departures, context),
    prove: (proof, context) => proveLab(lab, proof, context),
  };

  if (before) await requireQuorumAfter({ ...lab, plan: before.plan }, plan, context);
  if (before && before.plan.cluster.version !== plan.cluster.version)
    await distro.beforeUpgrade?.(lab, before.plan, context);
  const installed = await watched("install", lab, context, (context) =>
    withFleet(lab, (fleet) => distro.install.run(fleet, request, context)),
  );
  const running = { ...lab, machines: installed.pinned ?? lab.machines };
  if (!distro.install.labelsNodes)
    await withFleet(running, (fleet) => labelNodes(fleet, before?.plan, installed.kubeconfig, context));
  await release((name) => !clusterNodes(plan).some((node) => node.name === name), context);
  if (before?.plan.nodes.some((old) => hasDeparted(old, plan))) await shutOutDeparted(lab, context);
  return installed;
}

/** The installer reaches only the plan's nodes, so those that have left are cleaned from here, once each. */
function releaser(before?: Lab): (isLeaving: (name: string) => boolean, context: Context) => Promise<void> {
  const released = new Set<string>();
  return async (isLeaving, context) => {
    if (!before) return;
    const nodes = before.plan.nodes.filter(({ name }) => isLeaving(name) && !released.has(name));
    await removeCluster({ ...before, plan: { ...before.plan, nodes } }, context);
    for (const { name } of nodes) released.add(name);
  };
}

function hasDeparted(old: NodePlan, { nodes }: Plan): boolean {
  return !nodes.some(({ address, roles }) => address === old.address && roles.join() === old.roles.join());
}
