import { isVmxOf, vmsBeside, vmsOf } from "./vm.js";
import type { Lab } from "../lab.js";
import { readVmx, type VmxSettings } from "../vmware/vmx.js";

export const ADDRESS_KEY = "labwright.address";

/** A running VM that is not this lab's. */
export interface Neighbour {
  vmx: string;
  memoryMiB: number;
  /** Known only of another lab's. */
  address?: string;
}

export async function neighboursOf({ vmrun, mark }: Lab): Promise<Neighbour[]> {
  const own = vmsOf(mark);
  const others = (await vmrun.running()).filter((path) => !own.some((vm) => isVmxOf(vm, path)));
  return others.map((vmx) => {
    const settings = settingsIfReadable(vmx);
    return { vmx, memoryMiB: Number(settings.memsize) || 0, address: settings[ADDRESS_KEY] };
  });
}

/** The VMs of this home's other labs, on or off. */
export function labNeighboursOf({ mark }: Lab): Neighbour[] {
  return vmsBeside(mark).map(({ vmx }) => ({ vmx, memoryMiB: 0, address: settingsIfReadable(vmx)[ADDRESS_KEY] }));
}

function settingsIfReadable(vmx: string): VmxSettings {
  try {
    return readVmx(vmx);
  } catch {
    return {};
  }
}
