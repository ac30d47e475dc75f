import { resolve } from "node:path";
import { checkWorkstation } from "../engine/lifecycle/new-lab.js";
import { labsOfFile } from "../components/state/owner.js";
import { type Deployment, deploymentFor, requireDeployment } from "../components/state/deployment.js";
import { locateStack, type StackLocation } from "../components/state/location.js";
import { refuseWhileUnfinished } from "../engine/lab/unfinished.js";
import { warn, type Context } from "../engine/contracts/events.js";
import type { Plan } from "../engine/contracts/plan.js";
import { describeLosses, refuseImpossibleChange } from "../engine/lifecycle/changes.js";
import { type LabFile, loadLab, lockVersions } from "../engine/lab/load.js";
import { refuseStranding } from "../engine/lifecycle/moves.js";
import { requireDisk } from "../engine/workstation/capacity.js";
import { homeFolder } from "../engine/workstation/paths.js";
import { inTurnOn } from "../engine/lab/turn.js";
import type { Confirm } from "./confirm.js";
import { tearDown } from "./destroy.js";
import type { Extent, LabOutputs } from "./lab-stack.js";
import { statePathBeside } from "./state-beside.js";
import { describe, describeOutputs, loadStack, type RunningLab } from "./update.js";

const ROOM_FOR_STATE = 20 * 2 ** 20;

export async function up(file: string, confirm: Confirm, context: Context, extent: Extent = {}): Promise<RunningLab> {
  const lab = loadLab(file);
  const { plan } = lab;
  for (const warning of plan.warnings) warn(context, warning);
  await requireDisk(homeFolder(), ROOM_FOR_STATE, "the lab's state");
  await checkWorkstation(plan, context);
  return inTurnOn(plan.name, context, async () => {
    refuseWhileUnfinished(plan.name);
    // Loading Pulumi's SDK takes a second, in which the state is read.
    const [deployed] = await Promise.all([deploymentFor(lab, context), loadStack(context)]);
    // Before the question, to which no answer would help.
    if (deployed) await refuseChange(deployed, plan, context);
    const losses = deployed && describeLosses(deployed.plan, plan);
    if (losses) await confirm(losses);

    const outputs = await apply(lab, { location: locateStack(plan.name), before: deployed?.plan, ...extent }, context);
    if (extent.onlyMachines) return { plan, urls: {}, checks: [] };
    // Reading the state again would take half a second.
    if (outputs && !plan.cluster.byHand) return describeOutputs(plan, outputs);
    return describeAndHandOut(lab, { isNew: !deployed }, context);
  });
}

export async function recreate(file: string, confirm: Confirm, context: Context): Promise<RunningLab> {
  const lab = loadLab(file);
  await checkWorkstation(lab.plan, context);
  return inTurnOn(lab.plan.name, context, async () => {
    const deployed = await deploymentFor(lab, context);
    // Destroying the lab forgets where its stack is, and it must come back in the same one.
    const location = locateStack(lab.plan.name);
    await tearDown(deployed, location, confirm, context);
    await apply(lab, { location }, context);
    return describeAndHandOut(lab, { isNew: true }, context);
  });
}

async function apply(
  lab: LabFile,
  { location, before, ...extent }: Extent & { location: StackLocation; before?: Plan },
  context: Context,
): Promise<LabOutputs | undefined> {
  const [{ plan }, file] = [lab, resolve(lab.file)];
  for (const name of labsOfFile(file).filter((name) => name !== plan.name))
    warn(
      context,
      `The lab ${name}, which ${lab.file} named before, still runs. \`labwright destroy --name ${name}\` removes it.`,
    );
  lockVersions(lab);
  return (await loadStack(context)).updateStack(location, { plan, file, before }, context, extent);
}

async function refuseChange({ plan, scope, installation }: Deployment, next: Plan, context: Context): Promise<void> {
  if (scope ?? plan.upstream) refuseImpossibleChange(plan, next);
  if (scope) await refuseStranding(plan, next, scope.mark, context);
  if (!installation) return;
  const { refuseUnsafeChange, requireQuorumAfter } = await import("../engine/lifecycle/cluster-changes.js");
  refuseUnsafeChange(installation.plan, next);
  await requireQuorumAfter(installation, next, context);
}

async function describeAndHandOut(lab: LabFile, { isNew }: { isNew: boolean }, context: Context): Promise<RunningLab> {
  const deployed = await requireDeployment(lab, context);
  if (!deployed.plan.cluster.byHand) return describe(deployed);
  const stale = isNew && (await statePathBeside(lab.file, deployed.plan));
  if (stale)
    warn(context, `${stale} is of an earlier cluster. Delete it and kube_config_cluster.yml before you install.`);
  const { handOut } = await import("./handout.js");
  return { ...describe(deployed), handout: await handOut(lab.file, deployed, context) };
}
