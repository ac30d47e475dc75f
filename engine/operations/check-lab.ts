import { loadDistro } from "../catalogue.js";
import { runGates } from "../checks/gates/index.js";
import type { CheckResult } from "../contracts/check.js";
import type { Fleet } from "../contracts/distro.js";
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
