import type { Size } from "../../../contracts/plan.js";
import { read, type Vcenter } from "../client/properties.js";
import type { Ref, XmlNode } from "../client/xml.js";
import type { VsphereSettings } from "../description.js";
import type { Findings } from "../findings.js";
import type { Datacenter } from "../inventory/datacenter.js";
import { adapters, DEVICES, diskGiB, optionsOf, rootDisk } from "../inventory/devices.js";
import { listEntities, pick, withoutFolders, type Entity } from "../inventory/lookup.js";

/** What `template import` records on a template. */
export const IMPORTED = { sha256: "labwright.image", unfinished: "labwright.importing" };

const PROPERTIES = [
  ...["template", "version", "firmware", "guestId", "tools", "extraConfig", "vAppConfig"].map(
    (name) => `config.${name}`,
  ),
  ...[DEVICES, "runtime.powerState", "snapshot", "summary.storage", "datastore"],
];

export interface Template {
  ref: Ref;
  name: string;
  /** False for a plain VM, which can be cloned all the same. */
  marked: boolean;
  /** Its machines get a disk of their own unless the lab says otherwise, since it cannot be given a snapshot here. */
  onlyCopied?: boolean;
  running: boolean;
  guestId: string;
  /** Whether VMware Tools has ever reported from it. */
  toolsSeen: boolean;
  hasVApp: boolean;
  snapshot?: Ref;
  /** Undefined if it has no disk. */
  diskGiB?: number;
  usedBytes: number;
  datastores: Ref[];
  adapters: XmlNode[];
  /** For a VM that is made like it without a clone. */
  hardware: { version: string; firmware: string; disk?: XmlNode; controller?: XmlNode };
  options: Record<string, string | undefined>;
}

export async function listSources(vcenter: Vcenter, datacenter: Datacenter): Promise<Entity[]> {
  return withoutFolders(await listEntities(vcenter, datacenter.vmFolder, ["VirtualMachine"]));
}

export async function findTemplate(
  vcenter: Vcenter,
  datacenter: Datacenter,
  text: string,
  findings: Findings,
): Promise<Template | undefined> {
  const query = { setting: "template", noun: "template", text, where: `in ${datacenter.name}` };
  const entity = pick(await listSources(vcenter, datacenter), query, findings);
  const template = entity && (await readTemplate(vcenter, entity));
  return template && { ...template, onlyCopied: datacenter.standalone };
}

export async function readTemplate(
  vcenter: Vcenter,
  { ref, name }: Pick<Entity, "ref" | "name">,
): Promise<Template | undefined> {
  const vm = await read(vcenter, ref, PROPERTIES);
  if (!vm) return undefined;
  const disk = rootDisk(vm);
  return {
    ref,
    name,
    marked: vm.flag("config.template"),
    running: vm.text("runtime.powerState") !== "poweredOff",
    guestId: vm.text("config.guestId"),
    toolsSeen: vm.number("config.tools", "toolsVersion") > 0,
    hasVApp: vm.get("config.vAppConfig") !== undefined,
    snapshot: vm.ref("snapshot", "currentSnapshot"),
    diskGiB: disk && diskGiB(disk),
    usedBytes: vm.number("summary.storage", "committed"),
    datastores: vm.refs("datastore"),
    adapters: adapters(vm),
    hardware: {
      version: vm.text("config.version"),
      firmware: vm.text("config.firmware"),
      disk,
      controller: vm.items(DEVICES).find((device) => device.text("key") === disk?.text("controllerKey")),
    },
    options: optionsOf(vm),
  };
}

/** A linked clone's disk cannot grow, so by default a node that needs more than the template has gets a full one. */
export function isLinked(clone: VsphereSettings["clone"], template: Template, size: Size): boolean {
  return clone === undefined ? !template.onlyCopied && size.diskGiB <= (template.diskGiB ?? 0) : clone === "linked";
}
