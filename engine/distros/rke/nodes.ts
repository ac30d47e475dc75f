import type { Context } from "../../contracts/events.js";
import { clusterNodes, type NodePlan } from "../../contracts/plan.js";
import { mustRun } from "../../host/commands.js";
import type { Fleet } from "../../lab/lab.js";
import { layout } from "./node-layout.js";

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

function containersOf(node: NodePlan): string[] {
  return layout.servicesOn(node).map(({ name }) => name);
}
