import type { MachineRequest } from "../../../contracts/target.js";
import { hostsSharing } from "../checks/template.js";
import { isFault, vsphereError, type Fault } from "../client/faults.js";
import { findChild, read, readAll } from "../client/properties.js";
import { optionValues, type Data } from "../client/schema.js";
import { awaitTask, isUnderWay, runTask } from "../client/tasks.js";
import type { Ref } from "../client/xml.js";
import { addAdapter } from "../inventory/devices.js";
import { matches } from "../inventory/lookup.js";
import type { Placement } from "../inventory/placement.js";
import type { Lab } from "../lab.js";
import { isLinked, listSources, type Template } from "../templates/template.js";
import { NO_GUESTINFO } from "./cloud-init.js";
import { labFolderName, marksFor, newInstanceUuid } from "./marks.js";
import { findVm, readVms, type Vm } from "./vm.js";

export interface Destination {
  template: Template;
  placement: Placement;
  folder: Ref;
  /** Counts this run's clones, to spread them over the hosts. */
  turn: number;
}

/** The clone itself sets the marks, so no VM of ours ever exists without them. It is left powered off. */
export async function cloneVm(lab: Lab, request: MachineRequest, destination: Destination): Promise<Vm> {
  const { name } = request.node;
  const { template, folder } = destination;
  const args = { folder, name, spec: cloneSpec(lab, request, destination) };
  try {
    const ref = (await runTask(lab, `clone ${name}`, "CloneVM_Task", template.ref, args))!;
    const [vm] = await readVms(lab, [ref]);
    if (vm) return vm;
    await runTask(lab, `remove ${name}`, "Destroy_Task", ref, {});
    const fix = "Report this, with the version of your vCenter.";
    throw vsphereError("unmarked", `vCenter did not put our marks on the clone ${name}, so it was removed.`, fix);
  } catch (error) {
    if (!isFault(error, "DuplicateName")) throw error;
    return adoptNamesake(lab, name, folder, error);
  }
}

/**
 * Waits for the clones of the template that are under way now. A killed run's task goes on without it, and a task does
 * not say what it is making, so those of other labs are waited for too.
 */
export async function awaitClones(lab: Lab): Promise<void> {
  for (const { ref } of matches(await listSources(lab, lab.datacenter), lab.settings.template)) {
    const recent = (await read(lab, ref, ["recentTask"]))?.refs("recentTask") ?? [];
    for (const task of await readAll(lab, recent, ["info"])) {
      const info = task.get("info");
      if (!info || !isUnderWay(info) || !info.text("descriptionId").startsWith("VirtualMachine.clone")) continue;
      await awaitTask(lab, "wait for an earlier clone", task.self);
    }
  }
}

/** The name is unique in the lab's folder, which is what stops a repeated request from making a second VM. */
async function adoptNamesake(lab: Lab, name: string, folder: Ref, refusal: Fault): Promise<Vm> {
  await awaitClones(lab);
  const vm = await findVm(lab, name);
  if (vm) return vm;
  // If nothing has the name any more, the earlier clone failed, and ours can be tried again.
  const free = !(await findChild(lab, folder, name));
  const message = `The folder ${labFolderName(lab.mark)} holds a "${name}" that does not carry this lab's mark.`;
  throw vsphereError(
    "name-taken",
    free ? refusal.message : message,
    "Move or rename it, and run the command again.",
    free,
  );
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
