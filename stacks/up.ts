import { resolve } from "node:path";
import { deploymentFor, requireDeployment } from "../components/state/deployment.js";
import { locateStack } from "../components/state/location.js";
import { labsOfFile } from "../components/state/owner.js";
import { warn, type Context } from "../engine/contracts/events.js";
import type { Plan } from "../engine/contracts/plan.js";
import { homeFolder } from "../engine/lab/home.js";
import type { Lab } from "../engine/lab/lab.js";
import { loadLab, lockVersions, type LabFile } from "../engine/lab/load.js";
import { inTurnOn } from "../engine/lab/turn.js";
import { refuseWhileUnfinished } from "../engine/lab/unfinished.js";
import { describeLosses, refuseImpossibleChange } from "../engine/lifecycle/changes.js";
import { refuseStranding } from "../engine/lifecycle/moves.js";
import { checkWorkstation } from "../engine/lifecycle/new-lab.js";
import { requireDisk } from "../engine/workstation/capacity.js";
import type { Confirm } from "./confirm.js";
import { tearDown } from "./destroy.js";
import type { Extent } from "./lab-stack.js";
import { statePathBeside } from "./state-beside.js";
import { describe, describeOutputs, loadStack, type LabSummary } from "./update.js";

const ROOM_FOR_STATE = 20 * 2 ** 20;

export async function up(file: string, confirm: Confirm, context: Context, extent: Extent = {}): Promise<LabSummary> {
  return bringUp(loadLab(file), confirm, context, extent);
}

export async function bringUp(
  lab: LabFile,
  confirm: Confirm,
  context: Context,
  extent: Extent = {},
): Promise<LabSummary> {
  const { file, plan } = lab;
  for (const warning of plan.warnings) warn(context, warning);
  await requireDisk(homeFolder(), ROOM_FOR_STATE, "the lab's state");
  await checkWorkstation(plan, context);

  return inTurnOn(plan.name, context, async () => {
    refuseWhileUnfinished(plan.name);
    // Loading Pulumi's SDK takes a second, in which the state is read.
    const [deployed, { updateStack }] = await Promise.all([deploymentFor(lab, context), loadStack(context)]);
    if (deployed) await refuseChange(deployed, plan, context);
    if (deployed) await confirmLosses(deployed, plan, confirm);
    warnOfEarlierNames(lab, context);
    lockVersions(lab);
    // Machines, baseline, preflight, install, gates and add-ons: see components/lab.ts.
    const held = { plan, file: resolve(file), before: deployed?.plan };
    const outputs = await updateStack(locateStack(plan.name), held, context, extent);

    if (extent.onlyMachines) return { plan, urls: {}, checks: [] };
    // Reading the state again would take half a second.
    if (outputs && !plan.cluster.byHand) return describeOutputs(plan, outputs);
    return describeAndHandOut(lab, { isNew: !deployed }, context);
  });
}

export async function recreate(file: string, confirm: Confirm, context: Context): Promise<LabSummary> {
  const lab = loadLab(file);
  const { plan } = lab;
  await checkWorkstation(plan, context);

  return inTurnOn(plan.name, context, async () => {
    const deployed = await deploymentFor(lab, context);
    // Destroying the lab forgets where its stack is, and it must come back in the same one.
    const location = locateStack(plan.name);
    await tearDown(deployed, location, confirm, context);
    warnOfEarlierNames(lab, context);
    lockVersions(lab);
    await (await loadStack(context)).updateStack(location, { plan, file: resolve(file) }, context);
    return describeAndHandOut(lab, { isNew: true }, context);
  });
}

async function confirmLosses({ plan }: Lab, next: Plan, confirm: Confirm): Promise<void> {
  const losses = describeLosses(plan, next);
  if (losses) await confirm(losses);
}

function warnOfEarlierNames({ file, plan }: LabFile, context: Context): void {
  for (const name of labsOfFile(resolve(file)).filter((name) => name !== plan.name))
    warn(
      context,
      `The lab ${name}, which ${file} named before, still runs. \`labwright destroy --name ${name}\` removes it.`,
    );
}

/** Before the question, to which no answer would help. */
async function refuseChange({ plan, scope, installation }: Lab, next: Plan, context: Context): Promise<void> {
  if (scope ?? plan.upstream) refuseImpossibleChange(plan, next);
  if (scope) await refuseStranding(plan, next, scope.mark, context);
  if (!installation) return;
  const { refuseUnsafeChange, requireQuorumAfter } = await import("../engine/lifecycle/cluster-changes.js");
  refuseUnsafeChange(installation.plan, next);
  await requireQuorumAfter(installation, next, context);
}

async function describeAndHandOut(lab: LabFile, { isNew }: { isNew: boolean }, context: Context): Promise<LabSummary> {
  const deployed = await requireDeployment(lab, context);
  if (!deployed.plan.cluster.byHand) return describe(deployed);
  const stale = isNew && (await statePathBeside(lab.file, deployed.plan));
  if (stale)
    warn(context, `${stale} is of an earlier cluster. Delete it and kube_config_cluster.yml before you install.`);
  const { handOut } = await import("./handout.js");
  return { ...describe(deployed), handout: await handOut(lab.file, deployed, context) };
}
