import type { Fleet } from "../../contracts/distro.js";
import { warn, type Context } from "../../contracts/events.js";
import { clusterNodes, type NodePlan } from "../../contracts/plan.js";
import { mustRun } from "../../host/commands.js";
import { anatomy } from "./anatomy.js";

/** A stopped container is not drift: someone may have stopped it on purpose, and the gates will say so. */
export async function missingContainers({ plan, hosts }: Fleet, { signal }: Context): Promise<string[]> {
  const phrases = clusterNodes(plan).map(async (node) => {
    const list = ["docker", "ps", "--all", "--format", "{{.Names}}"];
    const present = await mustRun(hosts.get(node.name), list, { signal, timeoutSeconds: 20 }).catch(() => undefined);
    const missing = containersOf(node).filter((name) => present !== undefined && !present.split("\n").includes(name));
    return missing.length > 0 ? [`${node.name} lacks the containers ${missing.join(", ")}`] : [];
  });
  return (await Promise.all(phrases)).flat();
}

/** The NIC of the internal addresses, if the lab has them. rke would send pod traffic by the default route. */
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

function containersOf(node: NodePlan): string[] {
  return anatomy.servicesOn(node).map(({ name }) => name);
}
