// vmrun lists only what runs. A lab's VMs are the folders below its own, each with a record of ours.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type LabLabels, machineGone, type MachineRequest } from "../../../contracts/target.js";
import { home } from "../../../lab/home.js";
import { writePrivate } from "../../../workstation/private-file.js";
import { folderOf, type Lab } from "../lab.js";
import { comparable } from "../vmware/places.js";

const RECORD = "labwright.json";

/** A stored format. It is not in the .vmx, which VMware owns while the VM runs and puts back at a revert. */
export interface VmRecord {
  version: 1;
  instanceId: string;
  /** What cloud-init or the base settle for good. A change of it takes a new VM. */
  identity: string;
  diskGiB: number;
  /** cloud-init is through. */
  booted: boolean;
}

export interface Vm {
  node: string;
  folder: string;
  vmx: string;
  /** Absent until the clone is whole. */
  record?: VmRecord;
}

export type WholeVm = Required<Vm>;

export function identityOf({ node, os, network }: Pick<MachineRequest, "node" | "os" | "network">): string {
  return `${os} ${node.address} via ${network.gateway}`;
}

export function vmOf(mark: LabLabels, node: string): Vm {
  return vmIn(folderOf(mark), node);
}

function vmIn(labFolder: string, node: string): Vm {
  const folder = join(labFolder, node);
  const [vmx, file] = [join(folder, `${node}.vmx`), join(folder, RECORD)];
  const isWhole = existsSync(vmx) && existsSync(file);
  return { node, folder, vmx, ...(isWhole && { record: JSON.parse(readFileSync(file, "utf8")) as VmRecord }) };
}

export function isWhole(vm: Vm): vm is WholeVm {
  return vm.record !== undefined;
}

export function requireVm(mark: LabLabels, node: string): WholeVm {
  const vm = vmOf(mark, node);
  if (!isWhole(vm)) throw machineGone(node);
  return vm;
}

/** Those that were only begun too. */
export function vmsOf(mark: LabLabels): Vm[] {
  return foldersIn(folderOf(mark)).map((node) => vmOf(mark, node));
}

export function vmsBeside(mark: LabLabels): Vm[] {
  const others = foldersIn(home.vms())
    .map((name) => join(home.vms(), name))
    .filter((folder) => folder !== folderOf(mark));
  return others.flatMap((folder) => foldersIn(folder).map((node) => vmIn(folder, node)));
}

function foldersIn(folder: string): string[] {
  const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
}

export function saveRecord(vm: Vm, record: VmRecord): WholeVm {
  writePrivate(join(vm.folder, RECORD), JSON.stringify(record));
  return { ...vm, record };
}

export function isSuspended({ folder }: Vm): boolean {
  return readdirSync(folder).some((name) => name.endsWith(".vmss"));
}

export async function isRunning({ vmrun }: Lab, vm: Vm): Promise<boolean> {
  return (await vmrun.running()).some((path) => isVmxOf(vm, path));
}

/**
 * Only the end counts, from the lab's folder on, which is ASCII and named after a random ID. What comes before may be
 * spelt through a link, or have accents that Windows prints in the console's code page.
 */
export function isVmxOf({ vmx }: Pick<Vm, "vmx">, listed: string, platform = process.platform): boolean {
  const tail = (path: string): string => comparable(path, { platform }).split(/[\\/]/).slice(-3).join("/");
  return tail(listed) === tail(vmx);
}
