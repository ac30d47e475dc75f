// The gates that follow the add-ons. They stand apart from the cluster's, since Rancher's container needs no cluster.
import type { AddonAccess } from "../../contracts/addons.js";
import type { Check, CheckResult } from "../../contracts/check.js";
import { messageOf } from "../../contracts/error.js";
import { type Context, warn } from "../../contracts/events.js";
import type { FeatureGates } from "../../gates/gate.js";
import { podWatcher } from "../../gates/pod-progress.js";
import { ProbeWorkload } from "../../gates/probe/workload.js";
import { isTurnedOff, runChecks } from "../../gates/runner.js";
import type { Wait } from "../../host/progress-clock.js";
import { type KubernetesApi, openApi } from "../../kubernetes/api.js";
import { slowestOf } from "../../lab/fleet.js";
import type { Fleet } from "../../lab/lab.js";
import { rancherPassword } from "../rancher/password.js";
import { nameForPods, nameForWorkstation } from "./rancher-name.js";
import { rancherAnswers, rancherLogin, rancherUrlAnswers, type RancherWorld } from "./rancher.js";
import { clusterIsActive, unregistered } from "./registration.js";

export interface AddonGatesRequest {
  fleet: Fleet;
  kubeconfig?: string;
  /** Decides which gates there are. */
  access: AddonAccess;
  /** IDs of Rancher's gates, if not all. */
  only?: string[];
  /** 0 seconds means once. */
  wait: Wait;
}

const RANCHER_GATES: Check<RancherWorld>[] = [
  nameForPods,
  nameForWorkstation,
  rancherAnswers,
  rancherUrlAnswers,
  rancherLogin,
];

export const NAME_GATES = [nameForPods.id, nameForWorkstation.id];

export const addonGates: FeatureGates = {
  ids: [...RANCHER_GATES, clusterIsActive].map(({ id }) => id),
  idsOf: ({ plan, addons }) => [
    ...(plan.addons?.rancher && addons?.seed !== undefined ? RANCHER_GATES.map(({ id }) => id) : []),
    ...(addons?.registration ? [clusterIsActive.id] : []),
  ],
  async run(fleet, { kubeconfig, addons: access }, wait, context) {
    if (!access || !fleet.plan.addons) return [];
    const results = await runAddonGates({ fleet, kubeconfig, access, wait }, context);
    return [...results, ...(access.registration ? [] : unregistered(fleet.plan))];
  },
};

export async function runAddonGates(request: AddonGatesRequest, context: Context): Promise<CheckResult[]> {
  const { fleet, kubeconfig, access, wait } = request;
  const api = kubeconfig === undefined ? undefined : openApi(fleet, kubeconfig);
  const watcher = api && podWatcher({ fleet, api });
  const run = <World>(checks: Check<World>[], world: World): Promise<CheckResult[]> => {
    const skip = fleet.plan.gates.skip.filter((entry) => checks.some(({ id }) => isTurnedOff(id, [entry])));
    return runChecks({ checks, world, wait, watcher, peer: slowestOf(fleet), skip }, context);
  };
  const results = await Promise.all([
    withRancherWorld(request, api, context, (world) =>
      run(
        RANCHER_GATES.filter(({ id }) => request.only?.includes(id) ?? true),
        world,
      ),
    ),
    access.registration ? run([clusterIsActive], { fleet, registration: access.registration }) : [],
  ]).finally(() => api?.close());
  return results.flat();
}

async function withRancherWorld(
  { fleet, access: { seed }, wait }: AddonGatesRequest,
  api: KubernetesApi | undefined,
  context: Context,
  work: (world: RancherWorld) => Promise<CheckResult[]>,
): Promise<CheckResult[]> {
  const rancher = fleet.plan.addons?.rancher;
  if (!rancher || seed === undefined) return [];
  const probe = api && new ProbeWorkload(api, fleet.plan, wait.seconds);
  try {
    return await work({ fleet, rancher, password: () => rancherPassword(rancher, seed), probe });
  } finally {
    await probe
      ?.remove()
      .catch((error: unknown) => warn(context, `The probe stays until a later run removes it: ${messageOf(error)}`));
  }
}
