import { codeOf, isTransient, messageOf } from "../contracts/error.js";
import { type Context, runTask, warn } from "../contracts/events.js";
import type { Host } from "../contracts/host.js";
import { clusterNodes, type NodePlan } from "../contracts/plan.js";
import type { Fleet } from "./lab.js";
import { sideBySide } from "../host/side-by-side.js";

/** Runs a distro's clean-up on each node that answers. */
export async function removeFromNodes(
  { plan, hosts }: Fleet,
  context: Context,
  clean: (host: Host, node: NodePlan, signal: AbortSignal) => Promise<unknown>,
): Promise<void> {
  await sideBySide(clusterNodes(plan), (node) =>
    runTask(context, { phase: "destroy", title: `Take the cluster off ${node.name}` }, async ({ signal }) => {
      try {
        await clean(hosts.get(node.name), node, signal);
      } catch (error) {
        if (!isGone(error)) throw error;
        warn(context, `${node.name} may still hold its part of the cluster: ${messageOf(error)}`);
      }
    }),
  );
}

/** Under another host key, it is no longer the machine that we installed on. */
export function isGone(error: unknown): boolean {
  return isTransient(error) || codeOf(error) === "ssh.host-key-mismatch";
}
