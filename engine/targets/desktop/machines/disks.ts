// A node's extra disks lie beside its .vmx, on the controller of the system's disk.
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { NodePlan } from "../../../contracts/plan.js";
import { sizeGiBOf } from "../base/disk.js";
import { desktopError } from "../errors.js";
import type { Lab } from "../lab.js";
import { call } from "../vmware/vmrun.js";
import { editVmx, readVmx } from "../vmware/vmx.js";
import type { Vm } from "./vm.js";

interface Slot {
  /** Such as `scsi0:1`. */
  key: string;
  file: string;
  sizeGiB: number;
}

export async function diskDifferences(vm: Vm, node: NodePlan): Promise<string[]> {
  const phrases = await Promise.all(
    slotsOf(vm, node).map(async (slot) => {
      const has = await attachedGiB(vm, slot);
      if (has === undefined) return `lacks a ${slot.sizeGiB} GiB disk`;
      return has < slot.sizeGiB ? `has a ${has} GiB disk, not ${slot.sizeGiB}` : [];
    }),
  );
  return phrases.flat();
}

/** The VM must be off. */
export async function ensureDisks(lab: Lab, vm: Vm, node: NodePlan): Promise<void> {
  for (const slot of slotsOf(vm, node)) {
    const [has, path, size] = [await attachedGiB(vm, slot), join(vm.folder, slot.file), `${slot.sizeGiB * 1024}MB`];
    if (has === undefined) {
      // A file that is not attached is of a killed run, or of the time after a checkpoint, whose later ones may need it.
      const file = existsSync(path) ? `disk-${randomUUID()}.vmdk` : slot.file;
      await manageDisk(lab, `create a disk for ${vm.node}`, [
        "-c",
        "-s",
        size,
        "-a",
        "lsilogic",
        "-t",
        "0",
        join(vm.folder, file),
      ]);
      editVmx(vm.vmx, { [`${slot.key}.present`]: "TRUE", [`${slot.key}.fileName`]: file });
    } else if (has < slot.sizeGiB) {
      await manageDisk(lab, `grow a disk of ${vm.node}`, ["-x", size, join(vm.folder, fileIn(vm, slot))]);
    }
  }
}

function slotsOf({ vmx }: Vm, { disksGiB = [] }: NodePlan): Slot[] {
  const controller = readVmx(vmx)["nvme0.present"] ? "nvme0" : "scsi0";
  // A SCSI controller has the seventh place itself.
  return disksGiB.map((sizeGiB, index) => ({
    key: `${controller}:${index < 6 ? index + 1 : index + 2}`,
    file: `extra-${index + 1}.vmdk`,
    sizeGiB,
  }));
}

function fileIn({ vmx }: Vm, { key }: Slot): string {
  return readVmx(vmx)[`${key}.filename`] ?? "";
}

async function attachedGiB(vm: Vm, slot: Slot): Promise<number | undefined> {
  const file = fileIn(vm, slot);
  return file ? sizeGiBOf(resolve(vm.folder, file)) : undefined;
}

async function manageDisk({ vmware, context }: Lab, action: string, args: string[]): Promise<void> {
  const { ok, lines } = await call(vmware.diskManager ?? "vmware-vdiskmanager", args, context, 600);
  const fix = "Check the free disk space. A disk cannot grow while the lab has a checkpoint.";
  if (!ok) throw desktopError("disk", `Cannot ${action}: ${lines.slice(-3).join(" ").trim()}`, fix);
}
