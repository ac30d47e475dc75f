// metrics-server needs 10 to 20 s for its first reading. That passes sooner while the installer is still at work.
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { loadDistro } from "../catalogue.js";
import type { Context } from "../contracts/events.js";
import { withApi, type KubernetesApi } from "../kubernetes/api.js";
import type { Lab } from "../lab/lab.js";
import { placeServices } from "./index.js";
import { NAMESPACE } from "./parts.js";
import { mustBuild, ownServices, supplyOf } from "./supply.js";

const LOOK_MS = 500;

const podSchema = z.object({
  spec: z.object({ hostNetwork: z.boolean().optional() }),
  status: z.object({ podIP: z.string().optional() }),
});

/** Runs a first `install`, and the services' beside it. Whatever fails here is done again after it, and named then. */
export async function withHeadStart<T>(
  lab: Lab & { identity: string },
  install: () => Promise<T>,
  { signal }: Context,
): Promise<T> {
  const ended = new AbortController();
  const starting = start(lab, { signal: AbortSignal.any([signal, ended.signal]), emit() {} }).catch(() => {});
  try {
    return await install();
  } finally {
    ended.abort();
    await starting;
  }
}

async function start(lab: Lab & { identity: string }, context: Context): Promise<void> {
  const { plan, identity } = lab;
  const kubeconfig = (await loadDistro(plan.cluster.kind)).install.kubeconfigAhead?.(identity, lab);
  if (kubeconfig === undefined || ownServices(plan).length === 0) return;
  const isBuilt = await mustBuild(plan, context);
  await withApi({ ...lab, kubeconfig }, async (api, fleet) => {
    for (const name of ownServices(plan)) await supplyOf(name, isBuilt, fleet, context);
    while (!(await hasPodNetwork(api, context.signal))) await sleep(LOOK_MS, undefined, { signal: context.signal });
  });
  await placeServices({ ...lab, kubeconfig }, undefined, context);
}

/** A pod that starts before it would fail, and then wait for its next try. */
async function hasPodNetwork(api: KubernetesApi, signal: AbortSignal): Promise<boolean> {
  const listing = await api.list(`/api/v1/namespaces/${NAMESPACE}/pods`, podSchema, signal).catch(() => undefined);
  return Boolean(listing?.items.some(({ spec, status }) => !spec.hostNetwork && status.podIP));
}
