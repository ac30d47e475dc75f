import { type Context, warn } from "../contracts/events.js";
import { clusterNodes } from "../contracts/plan.js";
import type { Fleet } from "./lab.js";
import { mustRun } from "../host/commands.js";

/** The NIC of the internal addresses, if the lab has them. Flannel would send pod traffic by the default route. */
export async function overlayInterface({ plan, hosts }: Fleet, context: Context): Promise<string | undefined> {
  const nodes = clusterNodes(plan);
  if (nodes.every((node) => node.internalAddress === node.address)) return undefined;
  const lookups = nodes.map(async ({ name, internalAddress }) => {
    const show = ["ip", "-o", "-4", "address", "show", "to", internalAddress];
    return (await mustRun(hosts.get(name), show, { signal: context.signal })).split(/\s+/)[1];
  });
  const names = new Set(await Promise.all(lookups));
  if (names.size === 1) return [...names][0];
  warn(context, "The internal addresses are on NICs of different names, so pod traffic follows the default route.");
  return undefined;
}
