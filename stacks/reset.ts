import { statSync } from "node:fs";
import { loadDistro } from "../engine/catalogue.js";
import { LabError, refusal } from "../engine/contracts/error.js";
import { runTask, warn, type Context } from "../engine/contracts/events.js";
import { copyRecord } from "../engine/doctor/description/record.js";
import { saveInjected } from "../engine/doctor/exercises/record.js";
import { sideBySide } from "../engine/host/side-by-side.js";
import { withFleet } from "../engine/lab/fleet.js";
import { home } from "../engine/lab/home.js";
import { isSettled } from "../engine/lab/lab.js";
import { planFromFile } from "../engine/lab/load.js";
import { markFinished, markUnfinished } from "../engine/lab/unfinished.js";
import { changesSince, flawOf, hasSameMachines, planAfterReset } from "../engine/lifecycle/checkpoints/compare.js";
import { findCheckpoint, type Checkpoint } from "../engine/lifecycle/checkpoints/records.js";
import { startMachines } from "../engine/lifecycle/power.js";
import { awaitMachines } from "../engine/lifecycle/wake.js";
import type { Confirm } from "./confirm.js";
import { repairSite, withOwnLab, type OwnLab } from "./own-lab.js";
import { awaitHealth } from "./power.js";
import { statePathBeside } from "./state-beside.js";
import { updateAs, type LabSummary } from "./update.js";

/** Reverts the machines, runs the gates, and brings our state in line. Without a name, to the latest checkpoint. */
export function reset(
  file: string,
  name: string | undefined,
  confirm: Confirm,
  context: Context,
): Promise<LabSummary & { checkpoint: string; undone: string[] }> {
  return withOwnLab(file, "reset", context, async (lab) => {
    const { deployed } = lab;
    const checkpoint = findCheckpoint(deployed.plan.name, name);
    const flaw = flawOf(checkpoint, deployed, await lab.store.list(context));
    if (flaw) throw unusable(checkpoint, flaw);
    const undone = changesSince(checkpoint, deployed.plan);
    const differences = undone.length > 0 ? ` The lab has changed since: ${undone.join("; ")}.` : "";
    await confirm(
      `This takes ${deployed.plan.name} back to the checkpoint ${checkpoint.name} of ${checkpoint.savedAt}. All that was done since is lost.${differences}`,
    );

    const hasMoved = await repairSite(lab, context);
    await revert(lab, checkpoint, context);
    const isAsStored =
      undone.length === 0 && hasSameMachines(checkpoint, deployed.machines) && isSettled(deployed) && !hasMoved;
    const running = await (isAsStored ? proveAsStored : proveAsSaved)(lab, checkpoint, context);
    if (undone.length > 0)
      warn(context, "The lab file is as you left it. Undo its edits, or the next `labwright up` makes them again.");
    return { ...running, checkpoint: checkpoint.name, undone };
  });
}

async function revert(
  { file, deployed, target, store, power }: OwnLab,
  checkpoint: Checkpoint,
  context: Context,
): Promise<void> {
  const { id, name, instances, plan } = checkpoint;
  markUnfinished(deployed.plan.name, `reset ${name}`);
  await runTask(context, { phase: "checkpoint", title: `Go back to ${name}` }, async (context) => {
    // They hold the same keys, and would tell the others of the time that is being undone.
    const newer = (await target.list(context)).filter((machine) => !(machine.name in instances));
    await sideBySide(newer, (machine) => target.destroyMachine(machine.name, context));
    await store.revert(id, Object.keys(instances), context);
    // The marks have gone back too.
    const { expires } = planFromFile(file).terms ?? {};
    if (expires) await target.setExpiry?.(expires, context);
  });
  saveInjected(deployed.plan.name, []);
  copyRecord(home.healthAt(deployed.plan.name, id), home.health(deployed.plan.name));
  copyRecord(home.lessonsAt(deployed.plan.name, id), home.lessons(deployed.plan.name));
  await startMachines(power, plan, context);
}

/** The plan is that of the checkpoint, so Pulumi runs only if the installer's own state has changed since. */
async function proveAsStored(lab: OwnLab, checkpoint: Checkpoint, context: Context): Promise<LabSummary> {
  const { file, deployed } = lab;
  const { plan, installation } = deployed;
  markFinished(plan.name);
  if (await warnOfLaterState(file, checkpoint, context))
    return awaitHealth({ ...deployed, installation: undefined, kubeconfig: undefined }, context, {
      resumed: checkpoint.hasMemory,
    });
  const running = await awaitHealth(deployed, context, { resumed: checkpoint.hasMemory });
  if (!installation || plan.cluster.byHand) return running;
  const distro = await loadDistro(plan.cluster.kind);
  const drift = await withFleet(installation, (fleet) =>
    distro.install.inspect({ ...fleet, state: installation.state }, context),
  );
  return drift.length > 0 ? updateAs(plan, file, context) : running;
}

async function proveAsSaved({ file, deployed }: OwnLab, checkpoint: Checkpoint, context: Context): Promise<LabSummary> {
  const { plan, machines } = deployed;
  await warnOfLaterState(file, checkpoint, context);
  await awaitMachines(
    plan,
    machines.filter(({ name }) => name in checkpoint.instances),
    context,
    checkpoint.hasMemory,
  );
  const running = await updateAs(planAfterReset(checkpoint, plan), file, context).catch((error: unknown) => {
    // The state has followed by the time that the gates run.
    if (error instanceof LabError && error.fields.category === "gate") markFinished(plan.name);
    throw error;
  });
  markFinished(plan.name);
  return running;
}

/** A student's installer keeps its state on the workstation, which no checkpoint holds. */
async function warnOfLaterState(file: string, { plan, savedAt }: Checkpoint, context: Context): Promise<boolean> {
  const path = plan.cluster.byHand && (await statePathBeside(file, plan));
  if (!path || statSync(path).mtimeMs <= Date.parse(savedAt)) return false;
  warn(
    context,
    `${path} is newer than the checkpoint, so the gates were not run. If there was no cluster then, delete it and kube_config_cluster.yml before you install again.`,
  );
  return true;
}

function unusable({ name }: Checkpoint, flaw: string): LabError {
  return refusal(
    "checkpoint.unusable",
    `The lab cannot go back to the checkpoint ${name}: ${flaw}.`,
    "`labwright checkpoint list` shows the others. `labwright recreate` starts the lab afresh.",
    name,
  );
}
