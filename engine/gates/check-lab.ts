import { loadDistro } from "../catalogue.js";
import { blockedAddonGates, runAddonGates } from "../addons/gates/index.js";
import { type GatesRequest, requireGates, runGates } from "./run.js";
import { unregistered } from "../addons/gates/registration.js";
import type { AddonAccess } from "../contracts/addons.js";
import type { CheckResult } from "../contracts/check.js";
import type { Fleet, Proof } from "../distros/distro.js";
import type { Context } from "../contracts/events.js";
import { waitOf } from "../host/progress-clock.js";
import { withFleet } from "../lab/lab.js";

/** Without a kubeconfig, it has only the gates of Rancher's container. */
interface Access {
  kubeconfig?: string;
  addons?: AddonAccess;
}

/** Runs the gates until they pass or the time is up. Zero seconds means once. */
export function checkLab(
  lab: Omit<Fleet, "hosts"> & Access,
  timeoutSeconds: number,
  context: Context,
): Promise<CheckResult[]> {
  return withFleet(lab, (fleet) => checkFleet(fleet, lab, { wait: { seconds: timeoutSeconds, hard: true } }, context));
}

/** The add-ons' gates run once the cluster's have passed. */
export async function checkFleet(
  fleet: Fleet,
  { kubeconfig, addons }: Access,
  manner: Pick<GatesRequest, "wait" | "retriesPulls">,
  context: Context,
): Promise<CheckResult[]> {
  const { seconds, hard } = manner.wait;
  const until = performance.now() + seconds * 1000;
  const results =
    kubeconfig === undefined
      ? []
      : await runGates(
          { fleet, kubeconfig, etcd: (await loadDistro(fleet.plan.cluster.kind)).etcd, ...manner },
          context,
        );
  if (!addons) return results;
  const failed = results.filter(({ status }) => status === "fail").map(({ id }) => id);
  if (failed.length > 0) return [...results, ...blockedAddonGates(fleet.plan, addons, failed)];
  const wait = { seconds: hard ? Math.max(until - performance.now(), 0) / 1000 : seconds, hard };
  const later = await runAddonGates({ fleet, kubeconfig, access: addons, wait }, context);
  return [...results, ...later, ...(addons.registration ? [] : unregistered(fleet.plan))];
}

/** Some of the gates, in the middle of an install. Throws unless they pass in time. */
export async function proveLab(lab: Omit<Fleet, "hosts">, proof: Proof, context: Context): Promise<void> {
  const { etcd } = await loadDistro(lab.plan.cluster.kind);
  const { kubeconfig, gates, timeoutSeconds } = proof;
  const wait = timeoutSeconds === undefined ? waitOf(lab.plan.gates) : { seconds: timeoutSeconds };
  const nodes = lab.plan.nodes.filter(({ name }) => proof.nodes?.includes(name) ?? true);
  await withFleet({ ...lab, plan: { ...lab.plan, nodes } }, (fleet) =>
    requireGates({ fleet, kubeconfig, etcd, wait, retriesPulls: true }, gates, context),
  );
}
