import { type Context, runTask } from "../contracts/events.js";
import type { Machine } from "../contracts/host.js";
import { isIn, type NodePlan, type Plan } from "../contracts/plan.js";
import type { CheckpointStore, Power } from "../contracts/target.js";
import { sideBySide } from "../host/side-by-side.js";

/** etcd's nodes go last, after all that writes to it, and together, so that none waits for a quorum that has gone. */
export async function stopMachines(
  power: Power,
  plan: Pick<Plan, "nodes">,
  context: Context,
  machines: Machine[] = [],
): Promise<void> {
  const stop: Power["start"] = (node, context) =>
    power.stop(
      node,
      context,
      machines.find(({ name }) => name === node),
    );
  for (const tier of tiersOf(plan).reverse()) await switchTier(tier, "Stop", stop, context);
}

/** etcd's nodes come first, and together, since no member works before most do. */
export async function startMachines(power: Power, plan: Pick<Plan, "nodes">, context: Context): Promise<void> {
  for (const tier of tiersOf(plan)) await switchTier(tier, "Start", power.start.bind(power), context);
}

/** All at once, so that none has the time to take another for dead. */
export async function suspendMachines(store: CheckpointStore, nodes: string[], context: Context): Promise<void> {
  await sideBySide(nodes, (name) =>
    runTask(context, { phase: "power", title: `Suspend ${name}` }, async (context) => store.suspend?.(name, context)),
  );
}

function tiersOf({ nodes }: Pick<Plan, "nodes">): NodePlan[][] {
  const rankOf = (node: NodePlan): number => (isIn(node, "etcd") ? 0 : isIn(node, "controlplane") ? 1 : 2);
  return [0, 1, 2].map((rank) => nodes.filter((node) => rankOf(node) === rank));
}

async function switchTier(nodes: NodePlan[], verb: string, flip: Power["start"], context: Context): Promise<void> {
  await sideBySide(nodes, ({ name }) =>
    runTask(context, { phase: "power", title: `${verb} ${name}` }, (context) => flip(name, context)),
  );
}
