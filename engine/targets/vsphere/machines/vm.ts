import { vsphereError } from "../client/faults.js";
import { list, readAll, type ManagedObject, type Vcenter } from "../client/properties.js";
import type { Data } from "../client/schema.js";
import { runTask } from "../client/tasks.js";
import type { Ref, XmlNode } from "../client/xml.js";
import { adapters, DEVICES, firstDrive, optionsOf, rootDisk } from "../inventory/devices.js";
import type { Lab } from "../lab.js";
import { KEYS, uuidPrefix } from "./labels.js";

export const UUID = "config.instanceUuid";
const PROPERTIES = [
  ...["template", "extraConfig", "vAppConfig", "hardware.numCPU", "hardware.memoryMB"].map((name) => `config.${name}`),
  ...[UUID, DEVICES, "config.bootOptions", "config.files", "runtime.powerState", "guest"],
];

/** A VM that carries the lab's mark. */
export interface Vm {
  ref: Ref;
  node: string;
  uuid: string;
  identity: string;
  /** It started empty, to boot the lab's ISO. */
  fromMedia: boolean;
  /** Nothing is left to do for its first boot. */
  booted: boolean;
  power: string;
  running: boolean;
  cpus: number;
  memoryMiB: number;
  hasVApp: boolean;
  hasBootOrder: boolean;
  /** The datastore path of its settings. */
  vmx: string;
  devices: XmlNode[];
  disk?: XmlNode;
  drive?: XmlNode;
  /** The one that the guest was set up for. */
  adapter?: XmlNode;
  /** What VMware Tools reports. */
  guest?: XmlNode;
  options: Record<string, string | undefined>;
}

export async function listVms(lab: Lab): Promise<Vm[]> {
  const all = await list(lab, lab.datacenter.vmFolder, { VirtualMachine: [UUID] });
  const prefix = uuidPrefix(lab.mark);
  const candidates = all.filter((vm) => vm.text(UUID).startsWith(prefix)).map(({ self }) => self);
  return (await readVms(lab, candidates)).sort((one, other) => one.node.localeCompare(other.node));
}

export async function findVm(lab: Lab, node: string): Promise<Vm | undefined> {
  return (await listVms(lab)).find((vm) => vm.node === node);
}

/** Leaves out what is gone or is not ours. */
export async function readVms(lab: Lab, refs: Ref[]): Promise<Vm[]> {
  return (await readAll(lab, refs, PROPERTIES)).filter((object) => labIdOf(object) === lab.mark.labId).map(toVm);
}

export async function reread(lab: Lab, vm: Vm): Promise<Vm> {
  const [current] = await readVms(lab, [vm.ref]);
  if (current) return current;
  throw vsphereError("vanished", `${vm.node} was deleted while it was being set up.`, "Run the command again.", true);
}

export async function reconfigure(
  vcenter: Vcenter,
  { ref, node }: Pick<Vm, "ref" | "node">,
  spec: Data<"VirtualMachineConfigSpec">,
): Promise<void> {
  await runTask(vcenter, `configure ${node}`, "ReconfigVM_Task", ref, { spec });
}

/** Undefined for a VM that is no lab's. Whoever turns one of ours into a template means to keep it. */
export function labIdOf(object: ManagedObject): string | undefined {
  const options = optionsOf(object);
  const isMarked = options[KEYS.vm] === object.text(UUID) && !object.flag("config.template");
  return (isMarked && options[KEYS.labId]) || undefined;
}

function toVm(object: ManagedObject): Vm {
  const options = optionsOf(object);
  const mac = options[KEYS.mac];
  const fromMedia = Boolean(options[KEYS.media]);
  const power = object.text("runtime.powerState");
  return {
    ref: object.self,
    node: options[KEYS.node] ?? "",
    uuid: object.text(UUID),
    identity: options[KEYS.identity] ?? "",
    fromMedia,
    booted: fromMedia || options[KEYS.booted] === object.text(UUID),
    power,
    running: power === "poweredOn",
    cpus: object.number("config.hardware.numCPU"),
    memoryMiB: object.number("config.hardware.memoryMB"),
    hasVApp: object.get("config.vAppConfig") !== undefined,
    hasBootOrder: object.get("config.bootOptions", "bootOrder") !== undefined,
    vmx: object.text("config.files", "vmPathName"),
    devices: object.items(DEVICES),
    disk: rootDisk(object),
    drive: firstDrive(object),
    adapter: adapters(object).find((adapter) => !mac || adapter.text("macAddress").toLowerCase() === mac),
    guest: object.get("guest"),
    options,
  };
}
