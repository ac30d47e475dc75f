import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import type { Machine } from "../../../contracts/host.js";
import { vmMemoryMiB, type NodePlan } from "../../../contracts/plan.js";
import type { MachineRequest } from "../../../contracts/target.js";
import { LOGIN_USER } from "../../../host/cloud-config.js";
import { macOf } from "../../../plan/addresses.js";
import { WHOLE_TREE } from "../../../workstation/busy-files.js";
import { cloneBase, ensureBase } from "../base/base-vm.js";
import type { Lab } from "../lab.js";
import { editVmx, readVmx } from "../vmware/vmx.js";
import { diskDifferences, ensureDisks } from "./disks.js";
import { CONSOLE_FILE, finishFirstBoot } from "./first-boot.js";
import { ADDRESS_KEY } from "./neighbours.js";
import { powerOff, powerOn, shutDown } from "./power.js";
import { SEED_FILE, writeSeed } from "./seed.js";
import { identityOf, isRunning, isSuspended, isWhole, saveRecord, vmOf, type Vm, type WholeVm } from "./vm.js";

/** Each step starts from the files and from `vmrun list`, so this carries on from wherever an earlier run stopped. */
export async function ensureVm(lab: Lab, request: MachineRequest): Promise<Machine> {
  const { node, loginKey, hostKey } = request;
  const vm = await adoptOrClone(lab, request);
  const privateKey = { value: loginKey.privateKey };
  const login = { host: node.address, port: 22, user: LOGIN_USER, privateKey, hostKey: hostKey.publicKey };
  const machine = { name: node.name, instanceId: vm.record.instanceId, login };
  const finishBoot = async (): Promise<void> => {
    await powerOn(lab, vm);
    if (!vmOf(lab.mark, node.name).record?.booted) await finishFirstBoot(lab, vm, machine);
  };
  if ([...sizeDifferences(vm, node), ...(await diskDifferences(vm, node))].length > 0) {
    if (!vm.record.booted) await finishBoot();
    await shutDown(lab, vm, machine);
    editVmx(vm.vmx, sizeSettings(node));
    await ensureDisks(lab, vm, node);
  }
  await finishBoot();
  return machine;
}

export async function inspectVm(lab: Lab, vm: WholeVm, request: MachineRequest): Promise<string[]> {
  const { identity, booted } = vm.record;
  return [
    ...(identity === identityOf(request) ? [] : [`was made as ${identity}, not ${identityOf(request)}`]),
    ...((await isRunning(lab, vm)) ? [] : [isSuspended(vm) ? "is suspended" : "is powered off"]),
    ...(booted ? [] : ["has not finished its first boot"]),
    ...sizeDifferences(vm, request.node),
    ...(await diskDifferences(vm, request.node)),
  ];
}

export async function destroyVm(lab: Lab, vm: Vm): Promise<void> {
  await powerOff(lab, vm);
  // This lets the base forget its clone. It fails on a broken VM, and leaves our own files in any case.
  if (existsSync(vm.vmx)) await lab.vmrun.attempt(["deleteVM", vm.vmx]);
  await rm(vm.folder, WHOLE_TREE);
}

async function adoptOrClone(lab: Lab, request: MachineRequest): Promise<WholeVm> {
  const { node, os } = request;
  const vm = vmOf(lab.mark, node.name);
  // cloud-init does not repeat a first boot that was cut short, and a new clone costs nothing.
  if (isWhole(vm) && vm.record.identity === identityOf(request) && (vm.record.booted || (await isRunning(lab, vm))))
    return vm;
  // The old VM goes only once it is known that another can take its place.
  const base = await ensureBase(lab, os, node.size.diskGiB);
  await destroyVm(lab, vm);
  await mkdir(vm.folder, { recursive: true });
  await cloneBase(lab, base, vm.vmx, node.name);

  const instance = { uuid: randomUUID(), mac: macOf(node) };
  await writeSeed(vm, request, instance);
  editVmx(vm.vmx, {
    ...sizeSettings(node),
    annotation: `Made by Labwright for the lab "${lab.mark.lab}", and removed by \`labwright destroy\`.`,
    [ADDRESS_KEY]: node.address,
    "ethernet0.addressType": "static",
    "ethernet0.address": instance.mac,
    "ethernet0.generatedAddress": undefined,
    "ethernet0.generatedAddressOffset": undefined,
    "sata0:1.present": "TRUE",
    "sata0:1.deviceType": "cdrom-image",
    "sata0:1.fileName": SEED_FILE,
    "serial0.present": "TRUE",
    "serial0.fileType": "file",
    "serial0.fileName": CONSOLE_FILE,
  });
  await ensureDisks(lab, vm, node);
  const made = { instanceId: instance.uuid, identity: identityOf(request), diskGiB: base.sizeGiB };
  return saveRecord(vm, { version: 1, ...made, booted: false });
}

function sizeSettings({ size }: NodePlan): { numvcpus: string; memsize: string } {
  return { numvcpus: `${size.cpus}`, memsize: `${vmMemoryMiB(size)}` };
}

function sizeDifferences({ vmx }: Vm, node: NodePlan): string[] {
  const [{ numvcpus = "1", memsize }, wanted] = [readVmx(vmx), sizeSettings(node)];
  return [
    ...(numvcpus === wanted.numvcpus ? [] : [`has ${numvcpus} CPUs, not ${wanted.numvcpus}`]),
    ...(memsize === wanted.memsize ? [] : [`has ${memsize} MiB of memory, not ${wanted.memsize}`]),
  ];
}
