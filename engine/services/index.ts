import { difference } from "es-toolkit";
import { codeOf, LabError, messageOf } from "../contracts/error.js";
import { runTask, warn, type Context } from "../contracts/events.js";
import { clusterNodes, type Plan } from "../contracts/plan.js";
import type { ServiceName } from "../contracts/services.js";
import { requireApi } from "../doctor/health.js";
import { runScript } from "../host/commands.js";
import { sideBySide } from "../host/side-by-side.js";
import { withApi, type KubernetesApi } from "../kubernetes/api.js";
import { pathOf } from "../kubernetes/paths.js";
import { pastWebhook, UNANSWERED_WEBHOOK } from "../kubernetes/webhook.js";
import type { Fleet, Lab } from "../lab/lab.js";
import { loadBalancerObjects } from "./load-balancer.js";
import { metricsObjects } from "./metrics.js";
import { networkPolicyObjects, REMOVE_RULES } from "./network-policy.js";
import type { KubeObject, Supply } from "./parts.js";
import { awaitRollouts } from "./rollout.js";
import { storageObjects } from "./storage.js";
import { buildPrograms, mustBuild, ownServices, supplyOf } from "./supply.js";

const REFUSED = "services.refused";
const OBJECTS: Record<ServiceName, (plan: Plan, supply: Supply) => KubeObject[]> = {
  storage: storageObjects,
  metrics: metricsObjects,
  networkPolicy: networkPolicyObjects,
  loadBalancer: loadBalancerObjects,
};

export interface AppliedServices {
  /** The paths of their objects in the API. */
  objects: string[];
  /** Their programs were built here. A lab keeps its choice, so that a day offline changes nothing. */
  isBuilt: boolean;
}

type Cluster = Lab & { kubeconfig: string };

export async function prepareServices(plan: Plan, context: Context): Promise<void> {
  if (await mustBuild(plan, context)) await buildPrograms(plan, context);
}

/** Also puts back what was deleted or edited. The gates wait for them. */
export function applyServices(
  lab: Cluster,
  before: AppliedServices | undefined,
  context: Context,
): Promise<AppliedServices> {
  return runTask(context, { phase: "addons", title: "Install the services" }, (context) =>
    placeServices(lab, before, context).catch(async (error: unknown) => {
      if (codeOf(error) !== REFUSED) throw error;
      await requireApi(lab, "Wait for the API", context);
      return pastWebhook(() => placeServices(lab, before, context), context);
    }),
  );
}

/** One try, which needs an API that is ready. */
export async function placeServices(
  lab: Cluster,
  before: AppliedServices | undefined,
  context: Context,
): Promise<AppliedServices> {
  const { plan } = lab;
  const isBuilt = before?.objects.length ? before.isBuilt : await mustBuild(plan, context);
  return withApi(lab, async (api, fleet) => {
    const applying = ownServices(plan).map(async (name) => {
      const objects = OBJECTS[name](plan, await supplyOf(name, isBuilt, fleet, context));
      for (const object of objects)
        await api.apply(pathOf(object), object).catch((cause: unknown) => Promise.reject(refused(name, cause)));
      return objects;
    });
    const applied = (await Promise.all(applying)).flat();
    const objects = applied.map(pathOf);
    await deleteObjects(difference(before?.objects ?? [], objects), fleet, api, context);
    await awaitRollouts(applied, { fleet, api }, context);
    return { objects, isBuilt };
  });
}

/** The volumes' folders stay. It needs no living node. */
export async function removeServices(lab: Cluster, { objects }: AppliedServices, context: Context): Promise<void> {
  await withApi(lab, (api, fleet) => deleteObjects(objects, fleet, api, context)).catch((error: unknown) => {
    context.signal.throwIfAborted();
    warn(context, `The lab's services may still be installed: ${messageOf(error)}`);
  });
}

async function deleteObjects(
  paths: string[],
  { plan, hosts }: Fleet,
  api: KubernetesApi,
  { signal }: Context,
): Promise<void> {
  for (const path of paths.toReversed()) await api.delete(path);
  if (paths.some((path) => path.endsWith("/daemonsets/kube-router")))
    await sideBySide(clusterNodes(plan), ({ name }) =>
      runScript(hosts.get(name), REMOVE_RULES, [], { signal, timeoutSeconds: 90 }),
    );
}

function refused(name: ServiceName, cause: unknown): LabError {
  const fix = `Run \`labwright doctor\`. If you have installed one of your own, set \`services: {${name}: false}\`.`;
  return new LabError(
    {
      category: "install",
      code: REFUSED,
      message: `Cannot install services.${name}: ${messageOf(cause)}`,
      fix,
      transient: messageOf(cause).includes(UNANSWERED_WEBHOOK),
    },
    { cause },
  );
}
