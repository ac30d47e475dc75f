import { vmMemoryMiB } from "../../../contracts/plan.js";
import type { MachineRequest } from "../../../contracts/target.js";
import { vsphereError } from "../client/faults.js";
import { escapeName } from "../client/names.js";
import { optionValues, typed, type Data } from "../client/schema.js";
import { runTask } from "../client/tasks.js";
import type { Ref } from "../client/xml.js";
import type { EsxiHost } from "../inventory/compute.js";
import { addAdapter, addThinDisk } from "../inventory/devices.js";
import type { Placement } from "../inventory/placement.js";
import type { Lab } from "../lab.js";
import { addDrive, EJECT_UNASKED, ejectIfGone } from "../media/drive.js";
import type { Location } from "../media/files.js";
import { findIso } from "../media/store.js";
import { ensureLabFolder } from "../site.js";
import { annotationFor, KEYS, marksFor, newInstanceUuid } from "./labels.js";
import { makeVm, type MakeVm } from "./under-way.js";
import { reconfigure, type Vm } from "./vm.js";

// The lowest that OKD supports, and the newest Red Hat guest that this version knows.
const HARDWARE = { version: "vmx-15", guestId: "rhel8_64Guest" };
// Stand for the devices until vCenter gives them keys. The adapter has -1.
const NEW_KEYS = { scsi: -2, disk: -3, sata: -4, drive: -5 };

/** Throws unless a VM that boots the lab's ISO can be made now. `turn` spreads the VMs over the hosts. */
export async function planEmptyVm(
  lab: Lab,
  request: MachineRequest,
  placement: Placement,
  turn: number,
): Promise<MakeVm> {
  const { name } = request.node;
  const iso = await findIso(lab);
  if (!iso) {
    const message = `${name} has to be created, and the ISO that would install it is gone.`;
    throw vsphereError("media-gone", message, "Run `labwright recreate`, which installs the whole lab anew.");
  }
  const host = hostFor(iso, placement.hosts, turn);
  return async () => {
    const folder = await ensureLabFolder(lab);
    const args = { config: emptySpec(lab, request, placement, iso), pool: placement.pool.ref, host };
    return makeVm(lab, name, folder, () => runTask(lab, `create ${name}`, "CreateVM_Task", folder, args));
  };
}

/** An empty disk falls through to the ISO, and an installed one must win over it. That takes the disk's real key. */
export async function prepareIsoBoot(lab: Lab, vm: Vm): Promise<void> {
  await ejectIfGone(lab, vm);
  if (vm.hasBootOrder || !vm.disk || !vm.drive) return;
  const bootOrder = [
    typed("VirtualMachineBootOptionsBootableDiskDevice", { deviceKey: vm.disk.number("key") }),
    typed("VirtualMachineBootOptionsBootableCdromDevice", {}),
  ];
  await reconfigure(lab, vm, { bootOptions: { efiSecureBootEnabled: false, bootOrder } });
}

function hostFor({ datastore }: Location, hosts: EsxiHost[], turn: number): Ref {
  const near = hosts.filter((host) => host.reaches.includes(datastore.ref.id));
  const host = near[turn % near.length];
  if (host) return host.ref;
  const message = `No usable host is attached to the datastore "${datastore.name}", which holds the lab's ISO.`;
  throw vsphereError("not-attached", message, "Attach it, or run `labwright recreate`.");
}

function emptySpec(
  { mark }: Lab,
  request: MachineRequest,
  { datastore, network }: Placement,
  iso: Location,
): Data<"VirtualMachineConfigSpec"> {
  const { name, size, mac } = request.node;
  const instanceUuid = newInstanceUuid(mark);
  const marks = { ...marksFor(mark, request, instanceUuid), [KEYS.mac]: mac?.toLowerCase() ?? "", [KEYS.media]: "iso" };
  const scsi = typed("ParaVirtualSCSIController", { key: NEW_KEYS.scsi, busNumber: 0, sharedBus: "noSharing" });
  return {
    ...HARDWARE,
    name,
    instanceUuid,
    annotation: annotationFor(mark),
    files: { vmPathName: `[${escapeName(datastore.name)}]` },
    // The installer refuses a VMware guest whose disks have no UUID.
    flags: { diskUuidEnabled: true },
    numCPUs: size.cpus,
    numCoresPerSocket: size.cpus,
    memoryMB: vmMemoryMiB(size),
    deviceChange: [
      { operation: "add", device: scsi },
      addThinDisk({ key: NEW_KEYS.disk, controllerKey: NEW_KEYS.scsi, unitNumber: 0 }, datastore.ref, size.diskGiB),
      { operation: "add", device: typed("VirtualAHCIController", { key: NEW_KEYS.sata, busNumber: 0 }) },
      addDrive(NEW_KEYS.drive, NEW_KEYS.sata, iso),
      addAdapter(network.backing, mac),
    ],
    extraConfig: optionValues({ ...marks, ...EJECT_UNASKED }),
    bootOptions: { efiSecureBootEnabled: false },
    firmware: "efi",
  };
}
