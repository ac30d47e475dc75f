import { withTarget } from "../engine/catalogue.js";
import { LabError } from "../engine/contracts/error.js";
import { runTask, type Context } from "../engine/contracts/events.js";
import type { NodePlan, Plan } from "../engine/contracts/plan.js";
import { newLabels } from "../engine/lab/new-labels.js";

/** The machines that many labs lack are checked as if one lab had them. */
export async function requireRoom(
  plan: Plan,
  { what, nodes }: { what: string; nodes: NodePlan[] },
  context: Context,
): Promise<void> {
  if (nodes.length === 0) return;
  const task = {
    phase: "machines",
    title: `Check the ${plan.target.kind} target for ${nodes.length} machines`,
  } as const;
  // They do not form one cluster, so nothing follows from their roles.
  const machines = nodes.map((node) => ({ ...node, roles: [] }));
  await withTarget(plan.target, newLabels(plan.name), async (target) => {
    try {
      await runTask(context, task, (context) => target.verify({ ...plan, nodes: machines }, context));
    } catch (cause) {
      if (!(cause instanceof LabError)) throw cause;
      const message = `${what}, with ${nodes.length} new machines, cannot be made. ${cause.message}`;
      throw new LabError({ ...cause.fields, message }, { cause });
    }
  });
}
