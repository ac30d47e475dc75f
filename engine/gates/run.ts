import { loadDistro, loadFeatureGates, loadServiceGates } from "../catalogue.js";
import type { CheckResult } from "../contracts/check.js";
import { LabError, messageOf } from "../contracts/error.js";
import { runTask, warn, type Context } from "../contracts/events.js";
import type { Wait } from "../host/progress-clock.js";
import { apiServers, KubernetesApi } from "../kubernetes/api.js";
import type { Credentials } from "../kubernetes/http.js";
import { readKubeconfig } from "../kubernetes/kubeconfig.js";
import { slowestOf } from "../lab/fleet.js";
import type { Fleet } from "../lab/lab.js";
import { gatesWith, PROBE_GATES, withNeeds, WRITING_GATES } from "./cluster/index.js";
import { podWatcher } from "./pod-progress.js";
import { NAMESPACE } from "./probe/manifests.js";
import { ProbeNamespace } from "./probe/namespace.js";
import { ProbeWorkload } from "./probe/workload.js";
import { isTurnedOff, runChecks, type RunRequest } from "./runner.js";

export interface GatesRequest extends Pick<RunRequest<unknown>, "onTry"> {
  fleet: Fleet;
  kubeconfig: string;
  /** 0 seconds means once. */
  wait: Wait;
  /** Whether a pod that failed to pull its image earlier may be replaced, so that it tries again. */
  retriesPulls?: boolean;
}

/** A failing gate is a result, not an error: see `gateError`. */
export async function runGates(request: GatesRequest, context: Context): Promise<CheckResult[]> {
  let results: CheckResult[] = [];
  let failure: LabError | undefined;
  await runTask(context, { phase: "gates", title: "Run the health gates" }, async (task) => {
    results = await observeCluster(request, undefined, task);
    failure = gateError(results);
    // Only so that the task shows as failed.
    if (failure) throw failure;
  }).catch((error: unknown) => {
    if (error !== failure) throw error;
  });
  context.emit({ type: "checks", results });
  return results;
}

/** Between the phases of an install. Throws unless these gates, and those that they need, pass in time. */
export async function requireGates(request: GatesRequest, ids: string[], context: Context): Promise<void> {
  const results = await observeCluster(request, ids, context);
  const failure = gateError(results);
  if (!failure) return;
  context.emit({ type: "checks", results });
  throw failure;
}

/** For a cluster that we may only read: the gates that create nothing, once. The others are reported as skipped. */
export async function runReadingGates(
  fleet: Fleet,
  credentials: Credentials,
  context: Context,
): Promise<CheckResult[]> {
  const distro = await loadDistro(fleet.plan.cluster.kind);
  const [gates, { etcd }] = [gatesWith(distro.gates), distro.connect];
  const checks = gates.filter(({ id }) => ![...PROBE_GATES, ...WRITING_GATES, "api.endpoint"].includes(id));
  const api = new KubernetesApi(apiServers(fleet, credentials));
  const probe = new ProbeWorkload(api, fleet.plan, 0);
  const namespace = new ProbeNamespace(api, probe.run);
  const world = { fleet, etcd, access: { server: "", credentials }, api, probe, namespace };
  const results = await runChecks(
    { checks, world, wait: { seconds: 0 }, peer: slowestOf(fleet), skip: [] },
    context,
  ).finally(() => api.close());
  const summary = "Not run on a cluster that Labwright did not install";
  return gates.map(
    ({ id }) => results.find((result) => result.id === id) ?? { id, status: "skipped", nodes: [], summary },
  );
}

export function gateError(results: CheckResult[]): LabError | undefined {
  const failed = results.filter(({ status }) => status === "fail");
  if (failed.length === 0) return undefined;
  const nodes = [...new Set(failed.flatMap((result) => result.nodes))];
  return new LabError({
    category: "gate",
    code: "gate.failed",
    subject: (nodes.length > 0 ? nodes : failed.map(({ id }) => id)).join(", "),
    message: failed.map(({ id, summary }) => `The gate ${id} failed. ${summary}`).join("\n"),
    fix: [...new Set(failed.flatMap(({ fix }) => fix ?? []))].join("\n"),
  });
}

/** With `only`, the gates that have those IDs or first parts, and what they need. */
export async function observeCluster(
  request: GatesRequest,
  only: string[] | undefined,
  context: Context,
): Promise<CheckResult[]> {
  const { fleet, wait, retriesPulls, onTry } = request;
  const { connect, gates } = await loadDistro(fleet.plan.cluster.kind);
  const all = [...gatesWith(gates), ...(await loadServiceGates(fleet.plan))];
  const checks = only ? withNeeds(all, only) : all;
  const later = (await loadFeatureGates()).flatMap(({ ids }) => ids);
  // The runner warns of an entry that turns none of its checks off.
  const skip = fleet.plan.gates.skip.filter(
    (entry) => (!only && !later.includes(entry)) || checks.some(({ id }) => isTurnedOff(id, [entry])),
  );
  const access = readKubeconfig(request.kubeconfig);
  const api = new KubernetesApi(apiServers(fleet, access.credentials));
  const probe = new ProbeWorkload(api, fleet.plan, wait.seconds, gates?.route);
  const isOn = (id: string): boolean => checks.some((gate) => gate.id === id) && !isTurnedOff(id, skip);
  // A head start. What fails here is tried again by the gate that needs it, which says why.
  if (PROBE_GATES.some(isOn)) probe.deploy(context.signal).catch(() => {});
  if (isOn("ingress.response")) probe.ensureIngress(context.signal).catch(() => {});
  const namespace = new ProbeNamespace(api, probe.run, gates?.assignsUsers);
  const world = { fleet, etcd: connect.etcd, access, api, probe, namespace };
  for (const gate of checks) if (isOn(gate.id)) gate.prepare?.(world).catch(() => {});
  const watcher = podWatcher(world, { retriesPulls });
  try {
    return await runChecks({ checks, world, wait, watcher, peer: slowestOf(fleet), skip, onTry }, context);
  } finally {
    const leftIn =
      (place: string) =>
      (error: unknown): void =>
        warn(context, `The probe may still be in ${place}, until a later run removes it: ${messageOf(error)}`);
    await Promise.all([probe.remove().catch(leftIn(NAMESPACE)), namespace.remove().catch(leftIn(namespace.name))]);
    api.close();
  }
}
