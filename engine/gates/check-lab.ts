import { loadFeatureGates } from "../catalogue.js";
import type { CheckResult } from "../contracts/check.js";
import type { Context } from "../contracts/events.js";
import type { Proof } from "../distros/distro.js";
import { waitOf } from "../host/progress-clock.js";
import { withFleet } from "../lab/fleet.js";
import { hasOnlyRancher, requireCluster, type Fleet, type Lab } from "../lab/lab.js";
import { observeCluster, requireGates, runGates, type GatesRequest } from "./run.js";

/** Runs the gates until they pass or the time is up. Zero seconds means once. */
export function checkLab(lab: Lab, timeoutSeconds: number, context: Context): Promise<CheckResult[]> {
  return withFleet(lab, (fleet) => checkFleet(fleet, lab, { wait: { seconds: timeoutSeconds, hard: true } }, context));
}

/** The gates of what runs on the cluster follow, once the cluster's have passed. */
export async function checkFleet(
  fleet: Fleet,
  lab: Lab,
  manner: Pick<GatesRequest, "wait" | "retriesPulls" | "onTry">,
  context: Context,
): Promise<CheckResult[]> {
  const [{ kubeconfig }, { seconds, hard }] = [lab, manner.wait];
  const until = performance.now() + seconds * 1000;
  const results = kubeconfig === undefined ? [] : await runGates({ fleet, kubeconfig, ...manner }, context);
  const failed = results.filter(({ status }) => status === "fail").map(({ id }) => id);
  const summary = `Blocked by ${failed.join(", ")}`;
  for (const feature of await loadFeatureGates()) {
    const wait = { seconds: hard ? Math.max(until - performance.now(), 0) / 1000 : seconds, hard };
    if (failed.length === 0) results.push(...(await feature.run(fleet, lab, wait, context)));
    else for (const id of feature.idsOf(lab)) results.push({ id, status: "blocked", nodes: [], summary });
  }
  return results;
}

/** Some of the gates, in the middle of an install. Throws unless they pass in time. */
export async function proveLab(lab: Lab, proof: Proof, context: Context): Promise<void> {
  const { kubeconfig, gates, timeoutSeconds } = proof;
  const wait = timeoutSeconds === undefined ? waitOf(lab.plan.gates) : { seconds: timeoutSeconds };
  const nodes = lab.plan.nodes.filter(({ name }) => proof.nodes?.includes(name) ?? true);
  await withFleet({ ...lab, plan: { ...lab.plan, nodes } }, (fleet) =>
    requireGates({ fleet, kubeconfig, wait, retriesPulls: true }, gates, context),
  );
}

/** For the verbs: a lab that has no gates yet is refused. */
export function runGatesOf(lab: Lab, timeoutSeconds: number, context: Context): Promise<CheckResult[]> {
  const { plan } = hasOnlyRancher(lab) ? lab : requireCluster(lab);
  return checkLab({ ...lab, plan }, timeoutSeconds, context);
}

/** Once, and quietly. `name` is an ID, its first part, or `all`. */
export async function runNamedGates(fleet: Fleet, lab: Lab, name: string, { signal }: Context): Promise<CheckResult[]> {
  const [wait, quiet] = [
    { seconds: 0, hard: true },
    { signal, emit(): void {} },
  ];
  if (!hasOnlyRancher(lab)) requireCluster(lab);
  const isOfFeature = (await loadFeatureGates()).some(({ ids }) => ids.some((id) => `${id}.`.startsWith(`${name}.`)));
  if (name === "all" || isOfFeature || !lab.kubeconfig) return checkFleet(fleet, lab, { wait }, quiet);
  return observeCluster({ fleet, kubeconfig: lab.kubeconfig, wait }, [name], quiet);
}
