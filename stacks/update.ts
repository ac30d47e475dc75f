import { resolve } from "node:path";
import type { LabOutputs } from "../components/program.js";
import { requireDeployment } from "../components/state/deployment.js";
import { locateStack } from "../components/state/location.js";
import type { CheckResult } from "../engine/contracts/check.js";
import type { Context } from "../engine/contracts/events.js";
import type { Plan } from "../engine/contracts/plan.js";
import type { Urls } from "../engine/contracts/urls.js";
import { type Lab, urlsOfLab } from "../engine/lab/lab.js";
import { planFromFile } from "../engine/lab/load.js";
import { ensureHomeVariable } from "../engine/workstation/account.js";
import { ensureProgram } from "../engine/workstation/programs.js";
import type { Handout } from "./handout.js";
import { writeKubeconfig } from "./kubeconfig-file.js";

export interface LabSummary {
  plan: Plan;
  urls: Urls;
  /** The path of the file. */
  kubeconfig?: string;
  checks: CheckResult[];
  handout?: Handout;
}

/** With the results of the gates as the last update has stored them. */
export function describe(deployed: Lab): LabSummary {
  const { plan, installation, checks = [] } = deployed;
  return {
    plan,
    urls: urlsOfLab(deployed),
    kubeconfig: installation && writeKubeconfig(plan.name, installation.kubeconfig),
    checks,
  };
}

export function describeOutputs(plan: Plan, { kubeconfig, urls, gates }: LabOutputs): LabSummary {
  return { plan, urls, kubeconfig: kubeconfig && writeKubeconfig(plan.name, kubeconfig), checks: gates };
}

/** Refreshes and updates the lab's stack with this plan, whatever the lab file says by now. The gates run too. */
export async function updateAs(plan: Plan, file: string, context: Context): Promise<LabSummary> {
  const { updateStack } = await loadStack(context);
  // The lab may have been extended since its state was written.
  const { terms } = planFromFile(file);
  const held = { plan: { ...plan, ...(terms && { terms }) }, file: resolve(file), isRewind: true };
  await updateStack(locateStack(plan.name), held, context);
  return describe(await requireDeployment(held, context));
}

export async function loadStack(context: Context): Promise<typeof import("./lab-stack.js")> {
  await ensureProgram("pulumi", context);
  ensureHomeVariable();
  return import("./lab-stack.js");
}
