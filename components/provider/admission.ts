// Which of the user's machines an update must check before it changes them.
import { hasGivenMachines, loadDistro } from "../../engine/catalogue.js";
import type { Context } from "../../engine/contracts/events.js";
import type { Machine } from "../../engine/contracts/host.js";
import { installsCluster, type NodePlan, type Plan } from "../../engine/contracts/plan.js";
import { requireAdmission } from "../../engine/lifecycle/admission.js";

// A provider process serves one update, in which both the scope and the baseline may ask.
const admitted = new Set<string>();

/** Those that are new to the lab, or to its cluster. The scope asks this, so that a refusal stores nothing. */
export function admitNewNodes(plan: Plan, old: Plan | undefined, machines: Machine[], context: Context): Promise<void> {
  const isMember = (lab: Plan, { roles }: NodePlan): boolean => installsCluster(lab) && roles.length > 0;
  const nodes = plan.nodes.filter((node) => {
    const before = old?.nodes.find(({ name }) => name === node.name);
    return !old || !before || (isMember(plan, node) && !isMember(old, before));
  });
  return admit({ plan, old, machines }, nodes, context);
}

/** Those that the baseline has not been on. A node keeps its name when it is pointed at another host. */
export function admitNewMachines(
  { plan, machines }: { plan: Plan; machines: Machine[] },
  previous: { plan: Plan; prepared: Machine[] } | undefined,
  context: Context,
): Promise<void> {
  const isKnown = (machine: Machine): boolean => previous?.prepared.some((old) => isSameHost(old, machine)) ?? false;
  const nodes = plan.nodes.filter(({ name }) => machines.some((one) => one.name === name && !isKnown(one)));
  return admit({ plan, old: previous?.plan, machines }, nodes, context);
}

async function admit(
  { plan, old, machines }: { plan: Plan; old?: Plan; machines: Machine[] },
  newcomers: NodePlan[],
  context: Context,
): Promise<void> {
  const keyOf = ({ name }: NodePlan): string => `${plan.name}/${name}`;
  const nodes = newcomers.filter((node) => !admitted.has(keyOf(node)));
  if (nodes.length === 0 || !hasGivenMachines(plan)) return;
  const mayAdopt = installsCluster(plan) && !(old && installsCluster(old));
  const identity = mayAdopt ? (await loadDistro(plan.cluster.kind)).stateToAdopt?.(plan) : undefined;
  await requireAdmission({ plan: { ...plan, nodes }, machines, identity }, context);
  for (const node of nodes) admitted.add(keyOf(node));
}

/** Either sign will do: a host can get another address, and another machine ID. */
function isSameHost(old: Machine, { instanceId, login }: Machine): boolean {
  if (instanceId !== undefined && instanceId === old.instanceId) return true;
  return login.host === old.login.host && login.port === old.login.port && login.hostKey === old.login.hostKey;
}
