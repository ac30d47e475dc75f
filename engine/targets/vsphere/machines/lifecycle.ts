import type { MachineRequest } from "../../../contracts/target.js";
import { ignoring, persist } from "../client/faults.js";
import { runTask } from "../client/tasks.js";
import { Findings } from "../findings.js";
import type { Network } from "../inventory/network.js";
import type { Lab } from "../lab.js";
import type { Template } from "../templates/template.js";
import { copyDisk, discardCopy } from "./copy.js";
import { prepareIsoBoot } from "./empty.js";
import { finishFirstBoot, isPrepared, prepareFirstBoot } from "./first-boot.js";
import { differences, diskObstacle, repairing } from "./hardware.js";
import { identityOf } from "./labels.js";
import { powerOff, powerOn, shutDown } from "./power.js";
import { awaitNewVms, type MakeVm } from "./under-way.js";
import { findVm, listVms, reconfigure, reread, type Vm } from "./vm.js";

export interface Surroundings {
  network: Network;
  /** Called only if a new VM is needed. Throws if none can be made. */
  planVm(): Promise<MakeVm>;
  /** Called only for a VM on a standalone host that has no disk yet. */
  template(): Promise<Template>;
}

/** Each step starts from what vCenter reports, so this carries on from wherever an earlier try or run stopped. */
export function ensureVm(lab: Lab, request: MachineRequest, surroundings: Surroundings): Promise<Vm> {
  return persist(lab.context, async () => {
    const found = await adoptOrMake(lab, request, surroundings);
    const whole = awaitsDisk(lab, found) ? await copyDisk(lab, found, await surroundings.template()) : found;
    const vm = await repairHardware(lab, whole, request, surroundings.network);
    if (!vm.running) {
      if (vm.fromMedia) await prepareIsoBoot(lab, vm);
      if (!vm.booted) await prepareFirstBoot(lab, vm, request);
      await powerOn(lab, vm);
    }
    if (!vm.booted) await finishFirstBoot(lab, vm, request.node);
    return vm;
  });
}

export function inspectVm(vm: Vm, request: MachineRequest, network: Network): string[] {
  const identity = identityOf(request);
  return [
    ...(vm.identity === identity ? [] : [`was made as ${vm.identity}, not ${identity}`]),
    ...(vm.running ? [] : [vm.power === "suspended" ? "is suspended" : "is powered off"]),
    ...(vm.booted ? [] : ["has not finished its first boot"]),
    ...differences(vm, request.node, network).map(({ phrase }) => phrase),
  ];
}

export function destroyVms(lab: Lab, chosen: (vm: Vm) => boolean): Promise<void> {
  return persist(lab.context, async () => {
    const vms = (await listVms(lab)).filter(chosen);
    // All must have ended before a retry looks again, or the session is closed.
    for (const outcome of await Promise.allSettled(vms.map((vm) => destroyVm(lab, vm)))) {
      if (outcome.status === "rejected") throw outcome.reason;
    }
  });
}

function awaitsDisk({ datacenter }: Lab, vm: Vm): boolean {
  return datacenter.standalone && !vm.disk && !isPrepared(vm);
}

async function destroyVm(lab: Lab, vm: Vm): Promise<void> {
  if (awaitsDisk(lab, vm)) await discardCopy(lab, vm);
  await powerOff(lab, vm)
    .then(() => runTask(lab, `remove ${vm.node}`, "Destroy_Task", vm.ref, {}))
    .catch(ignoring("ManagedObjectNotFound"));
}

async function adoptOrMake(lab: Lab, request: MachineRequest, surroundings: Surroundings): Promise<Vm> {
  let vm = await findVm(lab, request.node.name);
  if (vm && !isPrepared(vm)) {
    // Its clone task may still be running.
    await awaitNewVms(lab);
    vm = await findVm(lab, request.node.name);
  }
  if (vm?.identity === identityOf(request)) return vm;
  // The old VM goes only once it is known that another can take its place.
  const make = await surroundings.planVm();
  if (vm) await destroyVm(lab, vm);
  return make();
}

async function repairHardware(lab: Lab, vm: Vm, { node }: MachineRequest, network: Network): Promise<Vm> {
  const findings = new Findings();
  diskObstacle(vm, node, findings);
  findings.throwIfFailed();

  let current = vm;
  const mustBeOff = !isPrepared(vm) || differences(vm, node, network).some(({ cold }) => cold);
  if (mustBeOff && vm.power !== "poweredOff") {
    await shutDown(lab, vm);
    current = await reread(lab, vm);
  }
  const found = differences(current, node, network);
  if (found.length === 0) return current;
  await reconfigure(lab, current, repairing(found));
  return reread(lab, current);
}
