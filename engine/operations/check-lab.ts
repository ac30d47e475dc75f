import { loadDistro } from "../catalogue.js";
import { requireGates, runGates } from "../checks/gates/index.js";
import type { CheckResult } from "../contracts/check.js";
import type { Fleet, Proof } from "../contracts/distro.js";
import type { Context } from "../contracts/events.js";
import { withFleet } from "./fleet.js";

/** Runs the gates until they pass or the time is up. Zero seconds means once. */
export async function checkLab(
  lab: Omit<Fleet, "hosts"> & { kubeconfig: string },
  timeoutSeconds: number,
  context: Context,
): Promise<CheckResult[]> {
  const { etcd } = await loadDistro(lab.plan.cluster.kind);
  return withFleet(lab, (fleet) => runGates({ fleet, kubeconfig: lab.kubeconfig, etcd, timeoutSeconds }, context));
}

/** Some of the gates, in the middle of an install. Throws unless they pass in time. */
export async function proveLab(lab: Omit<Fleet, "hosts">, proof: Proof, context: Context): Promise<void> {
  const { etcd } = await loadDistro(lab.plan.cluster.kind);
  const { kubeconfig, gates, timeoutSeconds = lab.plan.gates.timeoutSeconds } = proof;
  await withFleet(lab, (fleet) => requireGates({ fleet, kubeconfig, etcd, timeoutSeconds }, gates, context));
}
