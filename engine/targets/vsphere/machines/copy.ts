// A standalone host cannot clone. The VM is made first, so that it has its labels, and then gets a copy of the disk.
import type { MachineRequest } from "../../../contracts/target.js";
import { ignoring } from "../client/faults.js";
import { escapeName } from "../client/names.js";
import { optionValues } from "../client/schema.js";
import { poll, runTask } from "../client/tasks.js";
import type { Ref } from "../client/xml.js";
import { addAdapter, attachDisk, diskGiB } from "../inventory/devices.js";
import type { Lab } from "../lab.js";
import type { Template } from "../templates/template.js";
import type { Destination } from "./clone.js";
import { marksFor, newInstanceUuid, uuidPrefix } from "./labels.js";
import { makeVm, type MakeVm } from "./under-way.js";
import { reconfigure, reread, type Vm } from "./vm.js";

const NEW_KEYS = { controller: -2, disk: -3 };
// As long as a killed run's copy may still take.
const LOCKED_SECONDS = 2 * 60 * 60;

export function planCopy(lab: Lab, request: MachineRequest, { template, placement }: Destination): MakeVm {
  const { mark, datacenter } = lab;
  const { version, firmware, controller } = template.hardware;
  // With no folders, the name must tell it from another lab's.
  const name = `${request.node.name}-${uuidPrefix(mark).slice(0, 8)}`;
  const instanceUuid = newInstanceUuid(mark);
  const fresh = controller?.edited({ key: `${NEW_KEYS.controller}`, device: undefined, slotInfo: undefined });
  const config = {
    name,
    version,
    instanceUuid,
    guestId: template.guestId,
    files: { vmPathName: `[${escapeName(placement.datastore.name)}]` },
    deviceChange: [
      ...(fresh ? [{ operation: "add", device: fresh }] : []),
      addAdapter(placement.network.backing, request.node.mac),
    ],
    extraConfig: optionValues(marksFor(mark, request, instanceUuid)),
    firmware: firmware || undefined,
  };
  const args = { config, pool: placement.pool.ref, host: placement.hosts[0]!.ref };
  const create = (): Promise<Ref | undefined> =>
    runTask(lab, `create ${name}`, "CreateVM_Task", datacenter.vmFolder, args);
  return () => makeVm(lab, request.node.name, datacenter.vmFolder, create);
}

export async function copyDisk(lab: Lab, vm: Vm, { hardware: { disk, controller } }: Template): Promise<Vm> {
  await discardCopy(lab, vm);
  const [sourceName, destName] = [disk?.text("backing", "fileName") ?? "", pathOfCopy(vm)];
  // The host reads the adapter's type from the VM, and takes only three here.
  const destSpec = { diskType: "thin", adapterType: "lsiLogic" };
  const manager = await lab.session.service("virtualDiskManager");
  await runTask(lab, `copy the disk of ${vm.node}`, "CopyVirtualDisk_Task", manager, {
    sourceName,
    destName,
    destSpec,
  });
  const controllerKey = vm.devices.find(({ kind }) => kind === controller?.kind)?.number("key") ?? 0;
  const place = { key: NEW_KEYS.disk, controllerKey, unitNumber: 0 };
  await reconfigure(lab, vm, { deviceChange: [attachDisk(place, destName, disk ? diskGiB(disk) : 0)] });
  return reread(lab, vm);
}

/** A disk that is not attached would outlive its VM. */
export async function discardCopy(lab: Lab, vm: Vm): Promise<void> {
  const manager = await lab.session.service("virtualDiskManager");
  const remove = (): Promise<unknown> =>
    runTask(lab, "delete an unfinished disk", "DeleteVirtualDisk_Task", manager, { name: pathOfCopy(vm) }).catch(
      ignoring("FileNotFound"),
    );
  const isGone = await poll(lab.context, LOCKED_SECONDS, () => remove().then(() => true, ignoring("FileLocked")));
  if (!isGone) await remove();
}

function pathOfCopy({ vmx }: Vm): string {
  return vmx.replace(/[^/]*$/, "system.vmdk");
}
