import type { NodeLayout } from "../../contracts/node-layout.js";
import { clusterNodes } from "../../contracts/plan.js";
import type { KubernetesApi } from "../../kubernetes/api.js";
import { attempt, isFailure } from "../../kubernetes/observation.js";
import type { Fleet } from "../../lab/lab.js";
import { learnSecrets } from "../evidence/scrub.js";
import { describeCluster } from "./cluster.js";
import type { Description } from "./description.js";
import { describeNode } from "./node.js";

export interface Subject {
  fleet: Fleet;
  layout: NodeLayout;
  /** Absent where there are no credentials for it. */
  api?: KubernetesApi;
}

/** Changes nothing. `withFlaws` also has programs check their own settings. */
export async function describeLab(
  { fleet: { plan, machines, hosts }, layout, api }: Subject,
  { withFlaws }: { withFlaws: boolean },
  signal: AbortSignal,
): Promise<Description> {
  learnSecrets([plan, machines]);
  const describing = clusterNodes(plan).map(async (node) => {
    const part = await attempt(describeNode({ host: hosts.get(node.name), node, layout, withFlaws }, signal));
    return isFailure(part) ? [] : [[node.name, part] as const];
  });
  const [nodes, cluster] = await Promise.all([
    Promise.all(describing),
    api && attempt(describeCluster(api, plan, signal)),
  ]);
  return { nodes: Object.fromEntries(nodes.flat()), cluster: isFailure(cluster) ? undefined : cluster };
}
