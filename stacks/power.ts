import { outage } from "../engine/contracts/error.js";
import { runTask, type Context } from "../engine/contracts/events.js";
import { requireHealth } from "../engine/doctor/health.js";
import { requireSettled, type Lab } from "../engine/lab/lab.js";
import { refuseWhileUnfinished } from "../engine/lab/unfinished.js";
import { freeDeadLeaders } from "../engine/lifecycle/leaders.js";
import { renewNetworkTokens } from "../engine/lifecycle/network-token.js";
import { startMachines, stopMachines } from "../engine/lifecycle/power.js";
import { awaitMachines } from "../engine/lifecycle/wake.js";
import { repairSite, withOwnLab, type OwnLab } from "./own-lab.js";
import { describe, updateAs, type LabSummary } from "./update.js";

export function stop(file: string, context: Context): Promise<{ name: string; nodes: string[] }> {
  return withOwnLab(file, "stop", context, async (lab) => {
    const { plan } = lab.deployed;
    await switchOff(lab, context);
    return { name: plan.name, nodes: plan.nodes.map(({ name }) => name) };
  });
}

export function start(file: string, context: Context): Promise<LabSummary> {
  return withOwnLab(file, "start", context, async (lab) => {
    const { deployed } = lab;
    // A restore can be finished only on running machines.
    refuseWhileUnfinished(deployed.plan.name, "etcd restore");
    const hasMoved = await repairSite(lab, context);
    await startMachines(lab.power, deployed.plan, context);
    if (!hasMoved) return awaitHealth(deployed, context);
    requireSettled(deployed);
    return updateAs(deployed.plan, file, context);
  });
}

/** Throws unless the target then shows every machine as off. */
export async function switchOff({ deployed, power, target }: OwnLab, context: Context): Promise<void> {
  await stopMachines(power, deployed.plan, context, deployed.machines);
  const running = (await target.list(context)).filter((machine) => machine.running).map(({ name }) => name);
  if (running.length === 0) return;
  throw outage(
    "machine.still-running",
    `${running.join(", ")} did not stay off.`,
    "Run the command again. If the lab file no longer has that node, finish the last `labwright up` first.",
    running.join(", "),
  );
}

/** For machines that have just been started, or `resumed` with their memory. */
export async function awaitHealth(deployed: Lab, context: Context, { resumed = false } = {}): Promise<LabSummary> {
  const { machines, installation } = deployed;
  const startedAt = performance.now();
  await awaitMachines(deployed.plan, machines, context, resumed);
  if (installation)
    await runTask(context, { phase: "power", title: "Wait for the API" }, async (context) => {
      // Theirs look dead by the new time, and live.
      if (!resumed) await freeDeadLeaders(installation, installation.kubeconfig, startedAt, context);
      await renewNetworkTokens(installation, context);
    });
  return { ...describe(deployed), checks: await requireHealth(deployed, context) };
}
