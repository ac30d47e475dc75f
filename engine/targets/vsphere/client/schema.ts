import { XmlNode, type Ref } from "./xml.js";

// The part of the vim25 WSDL that we send. vCenter refuses elements out of order, so the order of the fields here is
// the order on the wire, and the TypeScript types of all requests are derived from these tables.
// `?` is optional and `[]` repeats. A `node` is a value that names its own subtype: see `typed`.

const METHODS = {
  RetrieveServiceContent: {},
  Login: { userName: "string", password: "string" },
  Logout: {},
  CurrentTime: {},
  HasPrivilegeOnEntities: { entity: "ref[]", sessionId: "string", privId: "string[]" },
  FindChild: { entity: "ref", name: "string" },
  CreateContainerView: { container: "ref", type: "string[]", recursive: "boolean" },
  DestroyView: {},
  RetrievePropertiesEx: { specSet: "PropertyFilterSpec", options: "RetrieveOptions" },
  ContinueRetrievePropertiesEx: { token: "string" },
  CreateFolder: { name: "string" },
  Destroy_Task: {},
  CloneVM_Task: { folder: "ref", name: "string", spec: "VirtualMachineCloneSpec" },
  CreateVM_Task: { config: "VirtualMachineConfigSpec", pool: "ref", host: "ref" },
  ReconfigVM_Task: { spec: "VirtualMachineConfigSpec" },
  PowerOnVM_Task: {},
  PowerOffVM_Task: {},
  SuspendVM_Task: {},
  ShutdownGuest: {},
  CreateSnapshot_Task: { name: "string", description: "string", memory: "boolean", quiesce: "boolean" },
  RevertToSnapshot_Task: { suppressPowerOn: "boolean" },
  RemoveSnapshot_Task: { removeChildren: "boolean", consolidate: "boolean" },
  MarkAsTemplate: {},
  CreateImportSpec: {
    ovfDescriptor: "string",
    resourcePool: "ref",
    datastore: "ref",
    cisp: "OvfCreateImportSpecParams",
  },
  ImportVApp: { spec: "node", folder: "ref", host: "ref" },
  HttpNfcLeaseProgress: { percent: "number" },
  HttpNfcLeaseComplete: {},
  HttpNfcLeaseAbort: {},
  SearchDatastore_Task: { datastorePath: "string", searchSpec: "HostDatastoreBrowserSearchSpec" },
  MakeDirectory: { name: "string", datacenter: "ref" },
  MoveDatastoreFile_Task: {
    sourceName: "string",
    sourceDatacenter: "ref",
    destinationName: "string",
    destinationDatacenter: "ref",
    force: "boolean",
  },
  DeleteDatastoreFile_Task: { name: "string", datacenter: "ref" },
  CopyVirtualDisk_Task: { sourceName: "string", destName: "string", destSpec: "VirtualDiskSpec" },
  DeleteVirtualDisk_Task: { name: "string" },
  ReconfigureComputeResource_Task: { spec: "node", modify: "boolean" },
} as const;

const TYPES = {
  PropertyFilterSpec: { propSet: "PropertySpec[]", objectSet: "ObjectSpec[]" },
  PropertySpec: { type: "string", pathSet: "string[]" },
  ObjectSpec: { obj: "ref", skip: "boolean?", selectSet: "node?" },
  TraversalSpec: { type: "string", path: "string" },
  RetrieveOptions: { maxObjects: "number" },
  VirtualMachineCloneSpec: {
    location: "VirtualMachineRelocateSpec",
    template: "boolean",
    config: "VirtualMachineConfigSpec",
    powerOn: "boolean",
    snapshot: "ref?",
  },
  VirtualMachineRelocateSpec: { datastore: "ref", diskMoveType: "string", pool: "ref", host: "ref" },
  VirtualMachineConfigSpec: {
    name: "string?",
    version: "string?",
    instanceUuid: "string?",
    guestId: "string?",
    annotation: "string?",
    files: "VirtualMachineFileInfo?",
    flags: "VirtualMachineFlagInfo?",
    numCPUs: "number?",
    numCoresPerSocket: "number?",
    memoryMB: "number?",
    deviceChange: "VirtualDeviceConfigSpec[]",
    extraConfig: "OptionValue[]",
    bootOptions: "VirtualMachineBootOptions?",
    vAppConfigRemoved: "boolean?",
    firmware: "string?",
  },
  VirtualMachineFileInfo: { vmPathName: "string" },
  VirtualMachineBootOptions: { efiSecureBootEnabled: "boolean", bootOrder: "node[]" },
  VirtualMachineBootOptionsBootableDiskDevice: { deviceKey: "number" },
  VirtualMachineBootOptionsBootableCdromDevice: {},
  VirtualMachineFlagInfo: { diskUuidEnabled: "boolean" },
  OptionValue: { key: "string", value: "node" },
  VirtualDeviceConfigSpec: { operation: "string", fileOperation: "string?", device: "node" },
  ParaVirtualSCSIController: { key: "number", busNumber: "number", sharedBus: "string" },
  VirtualAHCIController: { key: "number", busNumber: "number" },
  VirtualDisk: {
    key: "number",
    backing: "node",
    controllerKey: "number",
    unitNumber: "number",
    capacityInKB: "number",
    capacityInBytes: "number",
  },
  VirtualDiskFlatVer2BackingInfo: {
    fileName: "string",
    datastore: "ref?",
    diskMode: "string",
    thinProvisioned: "boolean",
  },
  VirtualCdrom: {
    key: "number",
    backing: "node",
    connectable: "VirtualDeviceConnectInfo",
    controllerKey: "number",
    unitNumber: "number",
  },
  VirtualCdromIsoBackingInfo: { fileName: "string", datastore: "ref" },
  VirtualCdromRemotePassthroughBackingInfo: { deviceName: "string", exclusive: "boolean" },
  VirtualVmxnet3: {
    key: "number",
    backing: "node",
    connectable: "VirtualDeviceConnectInfo",
    addressType: "string",
    macAddress: "string?",
  },
  VirtualDeviceConnectInfo: { startConnected: "boolean", allowGuestControl: "boolean", connected: "boolean" },
  VirtualEthernetCardNetworkBackingInfo: { deviceName: "string", network: "ref" },
  VirtualEthernetCardDistributedVirtualPortBackingInfo: { port: "DistributedVirtualSwitchPortConnection" },
  DistributedVirtualSwitchPortConnection: { switchUuid: "string", portgroupKey: "string" },
  VirtualEthernetCardOpaqueNetworkBackingInfo: { opaqueNetworkId: "string", opaqueNetworkType: "string" },
  VirtualDiskSpec: { diskType: "string", adapterType: "string" },
  ClusterConfigSpecEx: { rulesSpec: "ClusterRuleSpec[]" },
  ClusterRuleSpec: { operation: "string", removeKey: "node?", info: "node?" },
  ClusterAntiAffinityRuleSpec: {
    key: "number?",
    enabled: "boolean",
    name: "string",
    userCreated: "boolean",
    vm: "ref[]",
  },
  OvfCreateImportSpecParams: {
    locale: "string",
    deploymentOption: "string",
    entityName: "string",
    networkMapping: "OvfNetworkMapping[]",
    diskProvisioning: "string",
  },
  OvfNetworkMapping: { name: "string", network: "ref" },
  HostDatastoreBrowserSearchSpec: { details: "FileQueryFlags", matchPattern: "string[]" },
  FileQueryFlags: { fileType: "boolean", fileSize: "boolean", modification: "boolean", fileOwner: "boolean" },
} as const;

export type Method = keyof typeof METHODS;
export type Arguments<M extends Method> = Fields<(typeof METHODS)[M]>;
export type Data<T extends TypeName> = Fields<(typeof TYPES)[T]>;

type TypeName = keyof typeof TYPES;
type Leaves = { string: string; number: number; boolean: boolean; ref: Ref; node: XmlNode };
type Optional = `${string}?` | `${string}[]`;
type Fields<Shape> = { [F in keyof Shape as Shape[F] extends Optional ? never : F]: Value<Shape[F]> } & {
  [F in keyof Shape as Shape[F] extends Optional ? F : never]?: Value<Shape[F]>;
};
type Value<Notation> = Notation extends `${infer Item}[]`
  ? Value<Item>[]
  : Notation extends `${infer Item}?`
    ? Value<Item>
    : Notation extends keyof Leaves
      ? Leaves[Notation]
      : Notation extends TypeName
        ? Data<Notation>
        : never;

export function request<M extends Method>(method: M, self: Ref, args: Arguments<M>): XmlNode {
  return new XmlNode(method, { children: [encode("_this", "ref", self), ...encodeFields(METHODS[method], args)] });
}

/** A value for a field whose declared type is a base type. */
export function typed<T extends TypeName>(kind: T, data: Data<T>): XmlNode {
  return new XmlNode(kind, { kind, children: encodeFields(TYPES[kind], data) });
}

/** Entries for `extraConfig`. An empty value removes its key. */
export function optionValues(entries: Record<string, string>): Data<"OptionValue">[] {
  return Object.entries(entries).map(([key, value]) => ({
    key,
    value: new XmlNode("value", { kind: "xsd:string", value }),
  }));
}

function encodeFields(shape: Record<string, string>, data: object): XmlNode[] {
  return Object.entries(shape).flatMap(([name, notation]) => {
    const values = [(data as Record<string, unknown>)[name]].flat().filter((value) => value !== undefined);
    return values.map((value) => encode(name, notation.replace(/\?$|\[\]$/, ""), value));
  });
}

function encode(name: string, type: string, value: unknown): XmlNode {
  if (type === "node") return (value as XmlNode).renamed(name);
  if (type === "ref") return new XmlNode(name, { refType: (value as Ref).type, value: (value as Ref).id });
  if (type in TYPES) return new XmlNode(name, { children: encodeFields(TYPES[type as TypeName], value as object) });
  return new XmlNode(name, { value: String(value) });
}
