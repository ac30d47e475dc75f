import { isFault, vsphereError, type Fault } from "../client/faults.js";
import { findChild, readAll } from "../client/properties.js";
import { awaitTask, isUnderWay, runTask } from "../client/tasks.js";
import type { Ref } from "../client/xml.js";
import { listEntities, matches, withoutFolders } from "../inventory/lookup.js";
import type { Lab } from "../lab.js";
import { labFolderName } from "./labels.js";
import { findVm, readVms, type Vm } from "./vm.js";

const MAKES_A_VM = /^(VirtualMachine\.clone|Folder\.createVm)/;

/** Makes a node's VM, and leaves it powered off. */
export type MakeVm = () => Promise<Vm>;

/** `task` itself sets the marks, so no VM of ours ever exists without them. */
export async function makeVm(lab: Lab, name: string, folder: Ref, task: () => Promise<Ref | undefined>): Promise<Vm> {
  try {
    const ref = (await task())!;
    const [vm] = await readVms(lab, [ref]);
    if (vm) return vm;
    await runTask(lab, `remove ${name}`, "Destroy_Task", ref, {});
    const fix = "Report this, with the version of your vCenter.";
    throw vsphereError("unmarked", `vCenter did not put our marks on the new VM ${name}, so it was removed.`, fix);
  } catch (error) {
    if (!isFault(error, "DuplicateName")) throw error;
    return adoptNamesake(lab, name, folder, error);
  }
}

/**
 * Waits for the VMs that are being created in the lab's folder or cloned from its template. A killed run's task goes
 * on without it, and a clone task does not say what it is making, so those of other labs are waited for too.
 */
export async function awaitNewVms(lab: Lab): Promise<void> {
  const { template } = lab.settings;
  const all = await listEntities(lab, lab.datacenter.vmFolder, template === undefined ? [] : ["VirtualMachine"]);
  const origins = [
    ...(template === undefined ? [] : matches(withoutFolders(all), template)),
    ...all.filter(({ ref, name }) => ref.type === "Folder" && name === labFolderName(lab.mark)),
  ].map(({ ref }) => ref);
  if (lab.datacenter.standalone) origins.push(lab.datacenter.vmFolder);
  const recent = (await readAll(lab, origins, ["recentTask"])).flatMap((origin) => origin.refs("recentTask"));
  for (const task of await readAll(lab, recent, ["info"])) {
    const info = task.get("info");
    if (!info || !isUnderWay(info) || !MAKES_A_VM.test(info.text("descriptionId"))) continue;
    await awaitTask(lab, "wait for a VM that is being made", task.self);
  }
}

/** The name is unique in the lab's folder, which is what stops a repeated request from making a second VM. */
async function adoptNamesake(lab: Lab, name: string, folder: Ref, refusal: Fault): Promise<Vm> {
  await awaitNewVms(lab);
  const vm = await findVm(lab, name);
  if (vm) return vm;
  // If nothing has the name any more, the earlier task failed, and ours can be tried again.
  const free = !(await findChild(lab, folder, name));
  const message = `The folder ${labFolderName(lab.mark)} holds a "${name}" that does not carry this lab's mark.`;
  throw vsphereError(
    "name-taken",
    free ? refusal.message : message,
    "Move or rename it, and run the command again.",
    free,
  );
}
