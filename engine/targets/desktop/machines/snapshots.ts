// A checkpoint is one snapshot of each VM, taken while it is off or suspended. They are named after the checkpoint's ID.
import { sumBy } from "es-toolkit";
import { sideBySide } from "../../../host/side-by-side.js";
import { home } from "../../../lab/home.js";
import { requireDisk } from "../../../workstation/capacity.js";
import { desktopError } from "../errors.js";
import type { Lab } from "../lab.js";
import { readVmx } from "../vmware/vmx.js";
import { powerOff } from "./power.js";
import { isWhole, requireVm, type Vm, vmsOf } from "./vm.js";

const PREFIX = "labwright-";
// A snapshot starts empty, and grows with every block that is written after it.
const ROOM_PER_NODE = 2 ** 30;

export async function checkRoom({ mark }: Lab, nodes: string[], withMemory = false): Promise<void> {
  const vms = nodes.map((node) => requireVm(mark, node));
  // Once for the suspended VM, and once for its snapshot.
  const memoryMiB = withMemory ? 2 * sumBy(vms, ({ vmx }) => Number(readVmx(vmx).memsize ?? 0)) : 0;
  await requireDisk(home.vms(), nodes.length * ROOM_PER_NODE + memoryMiB * 2 ** 20, "a checkpoint");
}

export async function listSnapshots(lab: Lab): Promise<{ id: string; node: string }[]> {
  const lists = await sideBySide(vmsOf(lab.mark).filter(isWhole), async (vm) =>
    (await idsOn(lab, vm)).map((id) => ({ id, node: vm.node })),
  );
  return lists.flat();
}

export async function takeSnapshots(lab: Lab, id: string, nodes: string[]): Promise<void> {
  const vms = nodes.map((node) => requireVm(lab.mark, node));
  await sideBySide(vms, async (vm) => {
    // VMware would take a second of the same name, and then could tell neither apart.
    if ((await idsOn(lab, vm)).includes(id)) return;
    await lab.vmrun.run(`take a snapshot of ${vm.node}`, ["snapshot", vm.vmx, PREFIX + id]);
  });
}

export async function revertToSnapshots(lab: Lab, id: string, nodes: string[]): Promise<void> {
  const vms = nodes.map((node) => requireVm(lab.mark, node));
  await sideBySide(vms, async (vm) => {
    if ((await idsOn(lab, vm)).includes(id)) return;
    throw desktopError("snapshot", `${vm.node} has lost its snapshot ${PREFIX}${id}.`, "Use another checkpoint.");
  });
  await sideBySide(vms, async (vm) => {
    await powerOff(lab, vm);
    await lab.vmrun.run(`revert ${vm.node}`, ["revertToSnapshot", vm.vmx, PREFIX + id]);
  });
}

export async function removeSnapshots(lab: Lab, id: string): Promise<void> {
  await sideBySide(vmsOf(lab.mark).filter(isWhole), async (vm) => {
    if (!(await idsOn(lab, vm)).includes(id)) return;
    await lab.vmrun.run(`remove a snapshot of ${vm.node}`, ["deleteSnapshot", vm.vmx, PREFIX + id]);
  });
}

async function idsOn({ vmrun }: Lab, { vmx }: Vm): Promise<string[]> {
  return (await vmrun.snapshots(vmx))
    .filter((name) => name.startsWith(PREFIX))
    .map((name) => name.slice(PREFIX.length));
}
