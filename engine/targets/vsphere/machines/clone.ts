import type { MachineRequest } from "../../../contracts/target.js";
import { checkTemplate, hostsSharing } from "../checks/template.js";
import { vsphereError } from "../client/faults.js";
import { optionValues, type Data } from "../client/schema.js";
import { runTask } from "../client/tasks.js";
import { Findings } from "../findings.js";
import { addAdapter } from "../inventory/devices.js";
import type { Placement } from "../inventory/placement.js";
import type { Lab } from "../lab.js";
import { ensureLabFolder } from "../site.js";
import { findSource, type LibraryItem } from "../templates/library.js";
import { isLinked, type Template } from "../templates/template.js";
import { NO_GUESTINFO } from "./cloud-init.js";
import { marksFor, newInstanceUuid } from "./labels.js";
import { makeVm, type MakeVm } from "./under-way.js";

export interface Destination {
  template: Template;
  placement: Placement;
  /** Counts this run's new VMs, to spread them over the hosts. */
  turn: number;
}

/** Checks the template again, because a machine that was deleted is made anew without a call to `verify`. */
export async function templateFor(
  lab: Lab,
  { node, os }: MachineRequest,
  { placement, baseOf }: { placement: Placement; baseOf: (item: LibraryItem) => Promise<Template> },
): Promise<Template> {
  const findings = new Findings();
  // A lab without a template boots an ISO, and clones nothing but the machine that builds it.
  const source = await findSource(lab, "for the VM that builds the ISO on this workstation's behalf", findings);
  const template = source.item ? await baseOf(source.item) : source.template;
  if (template)
    checkTemplate(template, { os, nodes: [node], clone: lab.settings.clone, hosts: placement.hosts }, findings);
  findings.throwIfFailed();
  if (template) return template;
  throw vsphereError("vanished", "The template has just been deleted.", "Import it again.");
}

export function planClone(lab: Lab, request: MachineRequest, destination: Destination): MakeVm {
  const { name } = request.node;
  return async () => {
    const folder = await ensureLabFolder(lab);
    const args = { folder, name, spec: cloneSpec(lab, request, destination) };
    return makeVm(lab, name, folder, () =>
      runTask(lab, `clone ${name}`, "CloneVM_Task", destination.template.ref, args),
    );
  };
}

function cloneSpec(lab: Lab, request: MachineRequest, destination: Destination): Data<"VirtualMachineCloneSpec"> {
  const { template, placement, turn } = destination;
  const linked = isLinked(lab.settings.clone, template, request.node.size);
  // Left to itself, a cluster without DRS may put every clone on one host.
  const hosts = linked ? hostsSharing(template, placement.hosts) : placement.hosts;
  const instanceUuid = newInstanceUuid(lab.mark);
  return {
    location: {
      datastore: placement.datastore.ref,
      diskMoveType: linked ? "createNewChildDiskBacking" : "moveAllDiskBackingsAndDisallowSharing",
      pool: placement.pool.ref,
      host: hosts[turn % hosts.length]!.ref,
    },
    template: false,
    config: {
      instanceUuid,
      deviceChange: [
        ...template.adapters.map((device) => ({ operation: "remove", device })),
        addAdapter(placement.network.backing, request.node.mac),
      ],
      extraConfig: optionValues({ ...NO_GUESTINFO, ...marksFor(lab.mark, request, instanceUuid) }),
    },
    powerOn: false,
    snapshot: linked ? template.snapshot : undefined,
  };
}
