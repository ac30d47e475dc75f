import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { progress, warn, type Context } from "../../../contracts/events.js";
import type { Machine } from "../../../contracts/host.js";
import { poll } from "../../../host/poll.js";
import { askToPowerOff } from "../../../host/power-off.js";
import { home } from "../../../lab/home.js";
import { withLock } from "../../../workstation/lock.js";
import { patience } from "../../../workstation/patience.js";
import { desktopError } from "../errors.js";
import type { Lab } from "../lab.js";
import { refusal } from "../vmware/vmrun.js";
import { readVmx } from "../vmware/vmx.js";
import { ADDRESS_KEY, neighboursOf } from "./neighbours.js";
import { blankSeed } from "./seed.js";
import { isRunning, isSuspended, type Vm } from "./vm.js";

const SHUTDOWN_SECONDS = 120;
// VMware's window holds a lock for as long as it shows the VM, and a crash leaves one for good. vmrun copes with both.
const UNLOCK_SECONDS = 10;
const POLL_MS = 500;

/** Resumes one that is suspended. Labs may have the same addresses, as long as only one of them runs. */
export async function powerOn(lab: Lab, vm: Vm): Promise<void> {
  const address = readVmx(vm.vmx)[ADDRESS_KEY];
  await withLock(join(home.vms(), `address-${address}`), lab.context, async () => {
    if (await isRunning(lab, vm)) return;
    const holder = (await neighboursOf(lab)).find((other) => address && other.address === address);
    if (holder) {
      const message = `${address}, which ${vm.node} has, is in use by ${holder.vmx}.`;
      throw desktopError("address-taken", message, "Run `labwright stop` for that lab first.", vm.node);
    }
    await lab.vmrun.run(`start ${vm.node}`, ["start", vm.vmx, "nogui"]);
  });
}

export async function suspend(lab: Lab, vm: Vm): Promise<void> {
  // A soft one would have VMware Tools take the guest's network down.
  if (await isRunning(lab, vm)) await lab.vmrun.run(`suspend ${vm.node}`, ["suspend", vm.vmx, "hard"]);
}

/** Cuts the power. */
export async function powerOff(lab: Lab, vm: Vm): Promise<void> {
  if (await isRunning(lab, vm)) {
    const reply = await lab.vmrun.attempt(["stop", vm.vmx, "hard"]);
    // It may have gone off by itself just now.
    if (!reply.ok && (await isRunning(lab, vm))) throw refusal(`power off ${vm.node}`, reply);
  }
  const isUnlocked = (): boolean =>
    !existsSync(vm.folder) || !readdirSync(vm.folder).some((name) => name.endsWith(".lck"));
  await until(lab.context, UNLOCK_SECONDS, isUnlocked);
}

/** Asks the guest first, so that etcd closes its files: through VMware Tools, or else over SSH. */
export async function shutDown(lab: Lab, vm: Vm, machine?: Machine): Promise<void> {
  const { vmrun, context } = lab;
  if (isSuspended(vm)) await powerOn(lab, vm);
  if (await isRunning(lab, vm)) {
    progress(context, `waiting for ${vm.node} to shut down`);
    const asked =
      (await vmrun.attempt(["stop", vm.vmx, "soft"], SHUTDOWN_SECONDS)).ok || (await askToPowerOff(machine, context));
    const isOff = await until(context, asked ? SHUTDOWN_SECONDS : 0, async () => !(await isRunning(lab, vm)));
    if (!isOff) warn(context, `${vm.node} did not shut down, so its power is cut.`);
  }
  await powerOff(lab, vm);
  if (vm.record?.booted) await blankSeed(vm);
}

function until({ signal }: Context, seconds: number, holds: () => boolean | Promise<boolean>): Promise<boolean> {
  return poll({ seconds: seconds * patience(), everyMs: POLL_MS, signal }, holds);
}
