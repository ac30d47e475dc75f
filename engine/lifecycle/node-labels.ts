// The labels and taints of the lab file, for a distro whose installer sets them once or not at all.
import { setTimeout as sleep } from "node:timers/promises";
import { mapValues } from "es-toolkit";
import { z } from "zod";
import { LabError, messageOf } from "../contracts/error.js";
import { type Context, progress, runTask } from "../contracts/events.js";
import { clusterNodes, kubeNameOf, type NodePlan, type Plan, taintsOf } from "../contracts/plan.js";
import { stretch } from "../host/pace.js";
import { type KubernetesApi, openApi } from "../kubernetes/api.js";
import type { Fleet } from "../lab/lab.js";

const PAUSE_MS = 2000;

const nodeSchema = z.object({
  metadata: z.object({ resourceVersion: z.string() }),
  spec: z.object({ taints: z.array(z.looseObject({ key: z.string(), effect: z.string() })).optional() }),
});

/** Takes off only what `before` had. What anyone else has set stays. */
export async function labelNodes(
  fleet: Fleet,
  before: Plan | undefined,
  kubeconfig: string,
  context: Context,
): Promise<void> {
  const work = clusterNodes(fleet.plan)
    .map((node) => ({ node, old: before?.nodes.find(({ name }) => name === node.name) }))
    .filter(({ node, old }) => node.labels ?? node.taints ?? old?.labels ?? old?.taints);
  if (work.length === 0) return;
  const api = openApi(fleet, kubeconfig);
  await runTask(context, { phase: "install", title: "Label and taint the nodes" }, async (context) => {
    // An installer can end before its last node has registered.
    const until = performance.now() + fleet.plan.gates.timeoutSeconds * 1000 * stretch();
    for (const { node, old } of work) {
      for (;;) {
        const failure = await labelNode(api, kubeNameOf(fleet.plan, node.name), node, old).then(() => "", messageOf);
        if (!failure) break;
        if (performance.now() > until) throw notLabelled(node.name, failure);
        progress(context, `waiting for ${node.name}: ${failure}`);
        await sleep(PAUSE_MS, undefined, { signal: context.signal });
      }
    }
  }).finally(() => api.close());
}

async function labelNode(api: KubernetesApi, name: string, node: NodePlan, old: NodePlan | undefined): Promise<void> {
  const path = `/api/v1/nodes/${name}`;
  const { metadata, spec } = await api.get(path, nodeSchema);
  const ours = [...taintsOf(old ?? {}), ...taintsOf(node)];
  const others = (spec.taints ?? []).filter(
    (one) => !ours.some(({ key, effect }) => key === one.key && effect === one.effect),
  );
  const labels = { ...mapValues(old?.labels ?? {}, () => null), ...node.labels };
  // The list of taints is replaced whole, so the version guards against losing one that has just been added.
  await api.patch(path, { metadata: { ...metadata, labels }, spec: { taints: [...others, ...taintsOf(node)] } });
}

function notLabelled(node: string, cause: string): LabError {
  return new LabError({
    category: "install",
    code: "node.not-labelled",
    subject: node,
    message: `${node} could not be given its labels and taints: ${cause}`,
    fix: "`labwright doctor` says why the node is not in the cluster. Then run `labwright up` again.",
  });
}
