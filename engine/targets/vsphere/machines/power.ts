import { progress, warn } from "../../../contracts/events.js";
import type { Machine } from "../../../contracts/host.js";
import { machineGone } from "../../../contracts/target.js";
import { askToPowerOff } from "../../../host/power-off.js";
import { patience } from "../../../workstation/patience.js";
import { ignoring, persist } from "../client/faults.js";
import { poll, runTask } from "../client/tasks.js";
import type { Lab } from "../lab.js";
import { findVm, reread, type Vm } from "./vm.js";

const SHUTDOWN_SECONDS = 120;

export async function powerOn(lab: Lab, vm: Vm): Promise<void> {
  await runTask(lab, `power on ${vm.node}`, "PowerOnVM_Task", vm.ref, {});
}

export async function powerOff(lab: Lab, vm: Vm): Promise<void> {
  if (vm.power === "poweredOff") return;
  await runTask(lab, `power off ${vm.node}`, "PowerOffVM_Task", vm.ref, {}).catch(ignoring("InvalidPowerState"));
}

/** Asks the guest first, so that etcd closes its files: through VMware Tools, or else over SSH. */
export async function shutDown(lab: Lab, vm: Vm, machine?: Machine): Promise<void> {
  const { session, context } = lab;
  const isOff = async (): Promise<true | undefined> => !(await reread(lab, vm)).running || undefined;
  if (vm.running) {
    const request = session.call("ShutdownGuest", vm.ref, {}, context.signal);
    const asked =
      (await request.catch(ignoring("ToolsUnavailable", "InvalidPowerState"))) ??
      (await askToPowerOff(machine, context));
    progress(context, `waiting for ${vm.node} to shut down`);
    if (await poll(context, asked ? SHUTDOWN_SECONDS * patience() : 0, isOff)) return;
    // One that has never been set up has nothing to lose.
    if (vm.booted)
      warn(context, `${vm.node} ${asked ? "did not shut down" : "runs no VMware Tools"}, so its power is cut.`);
  }
  await powerOff(lab, vm);
}

export function startVm(lab: Lab, node: string): Promise<void> {
  return persist(lab.context, async () => {
    const vm = await findVm(lab, node);
    if (!vm) throw machineGone(node);
    if (!vm.running) await powerOn(lab, vm);
  });
}

export function stopVm(lab: Lab, node: string, machine?: Machine): Promise<void> {
  return persist(lab.context, async () => {
    const vm = await findVm(lab, node);
    if (vm) await shutDown(lab, vm, machine);
  });
}

export function suspendVm(lab: Lab, node: string): Promise<void> {
  return persist(lab.context, async () => {
    const vm = await findVm(lab, node);
    if (!vm) throw machineGone(node);
    if (vm.running) await runTask(lab, `suspend ${vm.node}`, "SuspendVM_Task", vm.ref, {});
  });
}
