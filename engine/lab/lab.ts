import { isEqual } from "es-toolkit";
import type { AddonAccess } from "../contracts/addons.js";
import type { CheckResult } from "../contracts/check.js";
import { LabError, outage, refusal } from "../contracts/error.js";
import type { Hosts, Machine } from "../contracts/host.js";
import { installsCluster, type Plan } from "../contracts/plan.js";
import type { Endpoints, LabLabels, Site } from "../contracts/target.js";
import { type Urls, urlsOf } from "../contracts/urls.js";

/**
 * A lab that exists: one of ours at any stage, or someone's own cluster. Parts are absent where `up` has not got that
 * far, or where the caller has no use for them. Every seed, identity, state and kubeconfig is secret.
 */
export interface Lab {
  plan: Plan;
  /** They log in as the lab user once the baseline is there. */
  machines: Machine[];
  endpoints: Endpoints;
  /** Absent where something else made the machines. Their keys are derived from the seed. */
  scope?: { mark: LabLabels; seed: string };
  site?: Site;
  /** The baseline is still to come, so what it would set right is no fault yet. */
  awaitsBaseline?: boolean;
  /** What our baseline was last given. The lab user's key is derived from the seed. */
  baseline?: { plan: Plan; machines: Machine[]; seed: string };
  /** The cluster's CA and keys, or the state that someone's installer left beside the lab file. */
  identity?: string;
  /** Of a cluster that we installed. Any other is only read. */
  kubeconfig?: string;
  /** The lab as its last finished install left it. */
  installation?: InstalledLab;
  /** For the gates of its add-ons, once `up` has come to them. */
  addons?: AddonAccess;
  /** The lab as it was when its add-ons were last applied. */
  withAddons?: Lab & { seed: string };
  /** The results of the gates in the last update. */
  checks?: CheckResult[];
  /** The URNs of the stack's resources that are no part of this lab. */
  foreign?: string[];
}

/** `state` is the installer's own, and opaque to everything but the distro. */
export type InstalledLab = Lab & { identity: string; kubeconfig: string; state: string };

/** A lab with connections to its machines. */
export type Fleet = Pick<Lab, "plan" | "machines" | "endpoints"> & { hosts: Hosts };

export function requireCluster({ plan, installation }: Lab): InstalledLab {
  const { name, cluster } = plan;
  if (installation) return installation;
  if (cluster.byHand)
    throw notUp(
      name,
      `The cluster of ${name} is installed by hand, and no state of a finished install is beside the lab file.`,
      "Run `rke up` in that folder, or copy cluster.rkestate there. `labwright doctor` needs neither.",
    );
  requireDistro(plan, "Set `cluster: rke` in the lab file, and run `labwright up`.");
  throw notUp(name, `The cluster of ${name} is not installed yet.`);
}

export function requireDistro({ name, cluster }: Plan, fix = "Set `cluster: rke` in the lab file."): void {
  if (cluster.version !== undefined) return;
  const message = `The lab ${name} has prepared nodes and no cluster.`;
  throw refusal("lab.no-cluster", message, fix, name);
}

export function hasOnlyRancher({ plan, installation, baseline }: Lab): boolean {
  return Boolean(!installsCluster(plan) && !installation && baseline && plan.addons?.rancher);
}

/** Whether the last `up` got as far as its plan goes. */
export function isSettled({ plan, machines, baseline, installation }: Lab): boolean {
  const reached = installsCluster(plan) ? installation : baseline;
  return isEqual(reached?.plan, plan) && machines.length === plan.nodes.length;
}

export function requireSettled(lab: Lab): void {
  if (isSettled(lab)) return;
  const { name } = lab.plan;
  const message = `The last \`up\` of ${name} did not finish.`;
  throw refusal("lab.unsettled", message, "Run `labwright up`.", name);
}

export function urlsOfLab({ plan, installation, withAddons }: Lab): Urls {
  const running = installation ?? withAddons;
  return running ? urlsOf(plan, running.endpoints) : {};
}

export function notUp(lab: string, message: string, fix = "Run `labwright up`."): LabError {
  return outage("lab.not-up", message, fix, lab);
}
