import { randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import { LabError, messageOf, refusal } from "../engine/contracts/error.js";
import { runTask, warn, type Context } from "../engine/contracts/events.js";
import { nameOfNow, requirePlainName } from "../engine/contracts/names.js";
import { copyRecord } from "../engine/doctor/description/record.js";
import { injectedInto } from "../engine/doctor/exercises/record.js";
import { requireHealth } from "../engine/doctor/health.js";
import { home } from "../engine/lab/home.js";
import { requireSettled } from "../engine/lab/lab.js";
import { refuseWhileUnfinished } from "../engine/lab/unfinished.js";
import { changesSince, digestOfIdentity, flawOf, instancesOf } from "../engine/lifecycle/checkpoints/compare.js";
import * as records from "../engine/lifecycle/checkpoints/records.js";
import { startMachines, suspendMachines } from "../engine/lifecycle/power.js";
import { withoutValues } from "../engine/workstation/secrets.js";
import type { Confirm } from "./confirm.js";
import { withOwnLab, type OwnLab } from "./own-lab.js";
import { awaitHealth, switchOff } from "./power.js";
import { describe, type LabSummary } from "./update.js";

const ABILITY = "keep checkpoints of";

export interface ListedCheckpoint {
  name: string;
  savedAt: string;
  nodes: string[];
  /** What a reset to it would undo. */
  changes: string[];
  /** Why the lab can no longer go back to it. */
  flaw?: string;
}

export async function saveCheckpoint(
  file: string,
  wanted: string | undefined,
  confirm: Confirm,
  context: Context,
  { memory = false }: { memory?: boolean } = {},
): Promise<LabSummary & { checkpoint: string }> {
  const name = wanted ?? nameOfNow();
  requirePlainName(name, "a checkpoint");
  return withOwnLab(file, ABILITY, context, async (lab) => {
    const { deployed, store } = lab;
    const { plan, machines } = deployed;
    const nodes = plan.nodes.map((node) => node.name);
    if (memory && !store.suspend) {
      const message = `The ${plan.target.kind} target cannot save a machine's memory.`;
      throw refusal("target.unable", message, "Leave out --memory.");
    }
    await requireFitToSave(lab, context);
    await removeLooseParts(lab, context);
    await store.verify(nodes, context, memory);
    if (records.readCheckpoints(plan.name).some((checkpoint) => checkpoint.name === name))
      await confirm(`This replaces the checkpoint ${name}.`);

    const id = randomBytes(6).toString("hex");
    records.beginCheckpoint(plan.name, id);
    try {
      // No machine goes on before all are saved, so none holds a message that another has not sent.
      if (memory) await suspendMachines(store, nodes, context);
      else if (!store.live) await switchOff(lab, context);
      await runTask(context, { phase: "checkpoint", title: `Save ${name}` }, (context) =>
        store.save(id, nodes, context),
      );
      copyRecord(home.health(plan.name), home.healthAt(plan.name, id));
      copyRecord(home.lessons(plan.name), home.lessonsAt(plan.name, id));
      records.finishCheckpoint(plan.name, {
        format: 1,
        id,
        name,
        savedAt: new Date().toISOString(),
        instances: instancesOf(machines),
        cluster: plan.cluster.byHand ? undefined : digestOfIdentity(deployed.identity),
        ...(memory && { hasMemory: true }),
        plan: withoutValues(plan),
      });
    } finally {
      // After a failure too, so that the lab is as it was.
      if (!context.signal.aborted) await tidyUp(lab, context);
    }
    const running = store.live
      ? { ...describe(deployed), checks: await requireHealth(deployed, context) }
      : await awaitHealth(deployed, context, { resumed: memory });
    return { ...running, checkpoint: name };
  });
}

export function listCheckpoints(file: string, context: Context): Promise<ListedCheckpoint[]> {
  return withOwnLab(file, ABILITY, context, async ({ deployed, store }) => {
    const parts = await store.list(context);
    return records.readCheckpoints(deployed.plan.name).map((checkpoint) => ({
      name: checkpoint.name,
      savedAt: checkpoint.savedAt,
      nodes: Object.keys(checkpoint.instances),
      changes: changesSince(checkpoint, deployed.plan),
      flaw: flawOf(checkpoint, deployed, parts),
    }));
  });
}

export function deleteCheckpoint(file: string, name: string, confirm: Confirm, context: Context): Promise<void> {
  return withOwnLab(file, ABILITY, context, async (lab) => {
    const { plan } = lab.deployed;
    records.findCheckpoint(plan.name, name);
    await confirm(`This deletes the checkpoint ${name}.`);
    records.loosen(plan.name, (checkpoint) => checkpoint.name === name);
    await removeLooseParts(lab, context);
  });
}

async function tidyUp(lab: OwnLab, context: Context): Promise<void> {
  await removeLooseParts(lab, context).catch((error: unknown) => {
    warn(context, `Parts of an old or unfinished checkpoint stay until the next one is saved: ${messageOf(error)}`);
  });
  if (!lab.store.live) await startMachines(lab.power, lab.deployed.plan, context);
}

async function removeLooseParts({ deployed: { plan }, store }: OwnLab, context: Context): Promise<void> {
  for (const id of records.looseIds(plan.name)) {
    await runTask(context, { phase: "checkpoint", title: "Remove a checkpoint's copies" }, (context) =>
      store.remove(id, context),
    );
    for (const copy of [home.healthAt, home.lessonsAt]) rmSync(copy(plan.name, id), { force: true });
    records.forgetLoose(plan.name, id);
  }
}

async function requireFitToSave({ deployed, target }: OwnLab, context: Context): Promise<void> {
  const { name, nodes } = deployed.plan;
  const unfit = (code: string, problem: string, fix: string): LabError =>
    refusal(code, `No checkpoint was saved: ${problem}.`, fix, name);
  refuseWhileUnfinished(name);
  requireSettled(deployed);
  if (injectedInto(name).length > 0)
    throw unfit("lab.in-exercise", "an exercise is under way", "Run `labwright fault undo` first.");
  const listed = await target.list(context);
  const off = nodes.map((node) => node.name).filter((node) => !listed.some((one) => one.name === node && one.running));
  if (off.length > 0)
    throw unfit(
      "lab.stopped",
      `${off.join(", ")} ${off.length === 1 ? "is" : "are"} not running`,
      "Run `labwright start`.",
    );
}
