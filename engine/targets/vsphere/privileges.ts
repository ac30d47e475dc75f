// What each of our calls needs, and on which object. The checks and the administrator's page both come from this.
import { uniq } from "es-toolkit";
import type { Method } from "./client/schema.js";

export type Place = "datacenter" | "cluster" | "template" | "folder" | "pool" | "datastore" | "network";
export type Privileges = Partial<Record<Place, string[]>>;

const onVms = (group: string, ...names: string[]): string[] => names.map((name) => `VirtualMachine.${group}.${name}`);
const inFolder = (group: string, ...names: string[]): Privileges => ({ folder: onVms(group, ...names) });

export const FILE_PRIVILEGES = ["Datastore.Browse", "Datastore.FileManagement"];
const FILES = { datastore: ["Datastore.FileManagement"] };
const NEW_VM = {
  pool: ["Resource.AssignVMToPool"],
  datastore: ["Datastore.AllocateSpace"],
  network: ["Network.Assign"],
};
// vCenter asks both objects, as either may be where the VM's permissions come from.
const IMPORTING = ["VApp.Import", ...onVms("Config", "AddNewDisk", "AdvancedConfig")];
/** The Read-only role is enough, or the call belongs to one that has been allowed. */
const FREE = {};

const METHODS: Record<Method, Privileges> = {
  RetrieveServiceContent: FREE,
  Login: FREE,
  Logout: FREE,
  CurrentTime: FREE,
  HasPrivilegeOnEntities: FREE,
  FindChild: FREE,
  CreateContainerView: FREE,
  DestroyView: FREE,
  RetrievePropertiesEx: FREE,
  ContinueRetrievePropertiesEx: FREE,
  CreateImportSpec: FREE,
  HttpNfcLeaseProgress: FREE,
  HttpNfcLeaseComplete: FREE,
  HttpNfcLeaseAbort: FREE,
  CreateFolder: { folder: ["Folder.Create"] },
  Destroy_Task: inFolder("Inventory", "Delete"),
  CloneVM_Task: { ...NEW_VM, ...inFolder("Inventory", "CreateFromExisting") },
  CreateVM_Task: { ...NEW_VM, ...inFolder("Inventory", "Create") },
  ImportVApp: { ...NEW_VM, pool: IMPORTING, folder: IMPORTING },
  ReconfigVM_Task: inFolder("Config", "AdvancedConfig", "Annotation"),
  PowerOnVM_Task: inFolder("Interact", "PowerOn"),
  PowerOffVM_Task: inFolder("Interact", "PowerOff"),
  ShutdownGuest: inFolder("Interact", "PowerOff"),
  SuspendVM_Task: inFolder("Interact", "Suspend"),
  CreateSnapshot_Task: inFolder("State", "CreateSnapshot"),
  RevertToSnapshot_Task: inFolder("State", "RevertToSnapshot"),
  RemoveSnapshot_Task: inFolder("State", "RemoveSnapshot"),
  MarkAsTemplate: inFolder("Provisioning", "MarkAsTemplate"),
  SearchDatastore_Task: { datastore: ["Datastore.Browse"] },
  MakeDirectory: FILES,
  MoveDatastoreFile_Task: FILES,
  DeleteDatastoreFile_Task: FILES,
  CopyVirtualDisk_Task: FILES,
  DeleteVirtualDisk_Task: FILES,
  ReconfigureComputeResource_Task: { cluster: ["Host.Inventory.EditCluster"] },
};

/** The rest depends on a call's object or arguments, or is no SOAP call. */
const CALLS = {
  ...METHODS,
  destroyFolder: { folder: ["Folder.Delete"] },
  cloneTemplate: { template: onVms("Provisioning", "DeployTemplate") },
  cloneVm: { template: onVms("Provisioning", "Clone") },
  // What is imported does not exist when the privileges are granted, and takes them from its folder.
  cloneImport: inFolder("Provisioning", "DeployTemplate"),
  cloneBase: inFolder("Provisioning", "Clone"),
  resize: inFolder("Config", "CPUCount", "Memory", "Settings"),
  growDisk: inFolder("Config", "DiskExtend"),
  addDisk: inFolder("Config", "AddNewDisk"),
  attachDisk: inFolder("Config", "AddExistingDisk"),
  editDevices: {
    folder: [...onVms("Config", "AddRemoveDevice", "EditDevice"), ...onVms("Interact", "DeviceConnection")],
  },
  changeIso: inFolder("Interact", "SetCDMedia"),
  removeVApp: { folder: ["VApp.ApplicationConfig"] },
  // An upload through vCenter is addressed to the datacenter.
  upload: { ...FILES, datacenter: FILES.datastore },
  tag: { folder: ["InventoryService.Tagging.ObjectAttachable"] },
} satisfies Record<string, Privileges>;

export type Call = keyof typeof CALLS;

const VMS: Call[] = [
  ...(["Destroy_Task", "ReconfigVM_Task", "PowerOnVM_Task", "PowerOffVM_Task", "ShutdownGuest"] as const),
  ...(["resize", "growDisk", "addDisk", "editDevices"] as const),
];
const IN_FOLDER: Call[] = ["CreateFolder", "destroyFolder", ...VMS];
const PREPARING: Call[] = [
  "ImportVApp",
  "Destroy_Task",
  "ReconfigVM_Task",
  "growDisk",
  "removeVApp",
  "CreateSnapshot_Task",
];

/** The calls that each thing takes. */
export const USES = {
  clones: [...IN_FOLDER, "CloneVM_Task"],
  copies: [...VMS, "CreateVM_Task", "CopyVirtualDisk_Task", "DeleteVirtualDisk_Task", "attachDisk"],
  iso: [
    ...IN_FOLDER,
    ...(["CreateVM_Task", "SearchDatastore_Task", "MakeDirectory", "upload", "MoveDatastoreFile_Task"] as const),
    ...(["DeleteDatastoreFile_Task", "changeIso"] as const),
  ],
  checkpoints: ["CreateSnapshot_Task", "RevertToSnapshot_Task", "RemoveSnapshot_Task"],
  memory: ["SuspendVM_Task"],
  import: ["CreateFolder", ...PREPARING, "MarkAsTemplate"],
  libraryOvf: [...PREPARING, "cloneBase"],
  rule: ["ReconfigureComputeResource_Task"],
} satisfies Record<string, Call[]>;

/** Tags are no part of the inventory, so nobody can be asked about this one. */
export const ATTACH_TAG = "InventoryService.Tagging.AttachTag";

export function privilegesOf(calls: Call[]): Privileges {
  const all: Privileges = {};
  for (const call of calls)
    for (const [place, ids] of Object.entries(CALLS[call]) as [Place, string[]][])
      all[place] = uniq([...(all[place] ?? []), ...ids]).sort();
  return all;
}
