import { prepareAddons } from "../../../engine/addons/prepare.js";
import { loadDistro } from "../../../engine/catalogue.js";
import { runTask, warn } from "../../../engine/contracts/events.js";
import { installsCluster, type Plan } from "../../../engine/contracts/plan.js";
import type { LabLabels } from "../../../engine/contracts/target.js";
import { deriveKeyPair, newSeed } from "../../../engine/host/keys.js";
import { newLabels } from "../../../engine/lab/new-labels.js";
import { pulumiRun } from "../../../engine/lab/pulumi-run.js";
import { forgetLab, readRecord, recordLab } from "../../../engine/lab/record.js";
import { describeLosses, refuseImpossibleChange } from "../../../engine/lifecycle/changes.js";
import { refuseStranding } from "../../../engine/lifecycle/moves.js";
import { checkWorkstation } from "../../../engine/lifecycle/new-lab.js";
import { prepareProvisioning } from "../../../engine/provisioning/index.js";
import { prepareServices } from "../../../engine/services/index.js";
import { EVENTS_VARIABLE } from "../../event-channel.js";
import { isRewinding } from "../../state/held-plan.js";
import { admitNewNodes } from "../admission.js";
import { checkRancherLab } from "../other-lab.js";
import type { Call, ResourceType } from "../resource-type.js";
import { targetOf } from "../targets.js";

/** Comes first and creates nothing, so that the ID in every mark is saved before anything carries it. */
export const scope: ResourceType<"scope"> = {
  async apply({ plan }, previous, call) {
    // A verb has done so before it started Pulumi.
    if (!previous && !pulumiRun().env[EVENTS_VARIABLE]) await checkWorkstation(plan, call);
    await prepareLab(plan, call);
    const { labId, ...terms } = plan.terms ?? {};
    const mark = { ...(previous?.mark ?? newLabels(plan.name, labId)), ...terms };
    const target = await targetOf(plan.target, mark);
    const title = `Check the ${plan.target.kind} target`;
    await runTask(call, { phase: "machines", title }, (context) => target.verify(plan, context));
    const machines = await target.givenMachines?.(plan);
    if (machines) await admitNewNodes(plan, previous?.plan, machines, call);
    recordLab(plan, call.urn, mark);
    return { mark, seed: previous?.seed ?? newSeed() };
  },

  inspect({ plan, mark }, call) {
    recordLab(plan, call.urn, mark);
    return Promise.resolve([]);
  },

  async remove({ plan, mark }, call) {
    const target = await targetOf(plan.target, mark);
    await runTask(call, { phase: "destroy", title: `Remove all else of ${plan.name}` }, async (context) => {
      await target.sweep(context);
      await target.close();
    });
    forgetLab(plan.name, call.urn);
  },

  reviewChange: reviewPlan,
};

/** Names what is missing before anything is created. */
export async function prepareLab(plan: Plan, call: Call): Promise<void> {
  if (installsCluster(plan) && !plan.upstream?.includes("rke"))
    await (await loadDistro(plan.cluster.kind)).install.prepare(plan, call);
  await prepareProvisioning(plan, call);
  if (!readRecord(plan.name)) await prepareServices(plan, call);
  await prepareAddons(plan, call);
  await checkRancherLab(plan, call);
}

export async function reviewPlan(
  { plan: old, mark }: { plan: Plan; mark?: LabLabels },
  { plan }: { plan?: Plan },
  call: Call,
): Promise<void> {
  if (!plan || isRewinding(old.name)) return;
  refuseImpossibleChange(old, plan);
  if (mark) await refuseStranding(old, plan, mark, call);
  const losses = describeLosses(old, plan);
  if (losses) warn(call, losses);
}

/** What is left of a scope where another provider makes the machines. */
export const keys: ResourceType<"keys"> = {
  async apply({ plan }, previous, call) {
    await prepareLab(plan, call);
    recordLab(plan, call.urn);
    return { seed: previous?.seed ?? newSeed() };
  },

  remove: ({ plan }, call) => Promise.resolve(forgetLab(plan.name, call.urn)),

  reviewChange: reviewPlan,
};

/** The scope's sweep removes it. */
export const site: ResourceType<"site"> = {
  async apply({ plan, mark, seed }, _previous, call) {
    const target = await targetOf(plan.target, mark);
    const request = { plan, loginKey: deriveKeyPair(seed, "login"), hostKey: deriveKeyPair(seed, "bastion") };
    const task = { phase: "machines", title: `Make room for ${plan.name}` } as const;
    return runTask(call, task, async (context) => {
      if (mark.expires) await target.setExpiry?.(mark.expires, context);
      return { site: await target.ensureSite(request, context) };
    });
  },

  inspect: async ({ plan, mark, site }, call) => (await targetOf(plan.target, mark)).inspectSite(site, call),
};
