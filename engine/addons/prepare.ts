import { type Context, runTask } from "../contracts/events.js";
import type { Plan } from "../contracts/plan.js";
import { chartsOf } from "./plan/index.js";
import { ensureKubectl } from "../workstation/programs.js";
import { rancherPassword } from "./rancher/password.js";
import { revealAll } from "../workstation/secrets.js";
import { ensureChart, readValuesFile } from "./chart-source.js";
import { readManifests } from "./manifests.js";
import { helmProgram } from "../kubernetes/tools.js";

/** Gets every chart, file, secret and program that the add-ons need, so that a missing one is named before a node is changed. */
export async function prepareAddons(plan: Plan, context: Context): Promise<void> {
  if (!plan.addons) return;
  const { rancher, manifests, register } = plan.addons;
  const charts = chartsOf(plan);
  if (rancher?.password) rancherPassword(rancher, "");
  revealAll([register, charts]);
  readManifests(manifests);
  charts.forEach(readValuesFile);
  await runTask(context, { phase: "setup", title: "Get what the add-ons need" }, async (context) => {
    if (charts.length > 0) await helmProgram(context);
    for (const chart of charts) await ensureChart(plan.name, chart, context);
    if (manifests.length > 0 || register) await ensureKubectl(plan, context);
  });
}
