// A checkpoint is one snapshot of each VM, taken while it is off or suspended. They are named after the checkpoint's ID.
import { machineGone } from "../../../contracts/target.js";
import { sideBySide } from "../../../host/side-by-side.js";
import { ignoring, persist, vsphereError } from "../client/faults.js";
import { readAll } from "../client/properties.js";
import { runTask } from "../client/tasks.js";
import type { Ref, XmlNode } from "../client/xml.js";
import type { Lab } from "../lab.js";
import { powerOff } from "./power.js";
import { listVms, type Vm } from "./vm.js";

const PREFIX = "labwright-";
const DESCRIPTION = "Part of a checkpoint. `labwright checkpoint delete` removes it from every VM of the lab.";

interface Snapshot {
  id: string;
  vm: Vm;
  ref: Ref;
}

export async function listSnapshots(lab: Lab): Promise<{ id: string; node: string }[]> {
  return (await snapshotsOf(lab, await listVms(lab))).map(({ id, vm }) => ({ id, node: vm.node }));
}

export function takeSnapshots(lab: Lab, id: string, nodes: string[]): Promise<void> {
  return persist(lab.context, async () => {
    const vms = await vmsOf(lab, nodes);
    // A try whose reply was lost may have taken some.
    const taken = (await snapshotsOf(lab, vms)).filter((snapshot) => snapshot.id === id).map(({ vm }) => vm);
    const args = { name: PREFIX + id, description: DESCRIPTION, memory: false, quiesce: false };
    await sideBySide(
      vms.filter((vm) => !taken.includes(vm)),
      (vm) => runTask(lab, `take a snapshot of ${vm.node}`, "CreateSnapshot_Task", vm.ref, args),
    );
  });
}

export function revertToSnapshots(lab: Lab, id: string, nodes: string[]): Promise<void> {
  return persist(lab.context, async () => {
    const vms = await vmsOf(lab, nodes);
    const all = await snapshotsOf(lab, vms);
    const wanted = vms.map((vm) => {
      const found = all.find((snapshot) => snapshot.id === id && snapshot.vm === vm);
      if (found) return found;
      throw vsphereError("snapshot", `${vm.node} has lost its snapshot ${PREFIX}${id}.`, "Use another checkpoint.");
    });
    await sideBySide(wanted, async ({ vm, ref }) => {
      await powerOff(lab, vm);
      await runTask(lab, `revert ${vm.node}`, "RevertToSnapshot_Task", ref, { suppressPowerOn: true });
    });
  });
}

export function removeSnapshots(lab: Lab, id: string): Promise<void> {
  return persist(lab.context, async () => {
    const doomed = (await snapshotsOf(lab, await listVms(lab))).filter((snapshot) => snapshot.id === id);
    // Its children are later checkpoints.
    const args = { removeChildren: false, consolidate: true };
    await sideBySide(doomed, ({ vm, ref }) =>
      runTask(lab, `remove a snapshot of ${vm.node}`, "RemoveSnapshot_Task", ref, args).catch(
        ignoring("ManagedObjectNotFound"),
      ),
    );
  });
}

export async function vmsOf(lab: Lab, nodes: string[]): Promise<Vm[]> {
  const all = await listVms(lab);
  return nodes.map((node) => {
    const vm = all.find((found) => found.node === node);
    if (!vm) throw machineGone(node);
    return vm;
  });
}

async function snapshotsOf(lab: Lab, vms: Vm[]): Promise<Snapshot[]> {
  const refs = vms.map(({ ref }) => ref);
  const objects = await readAll(lab, refs, ["snapshot"]);
  const withChildren = (tree: XmlNode): XmlNode[] => [tree, ...tree.all("childSnapshotList").flatMap(withChildren)];
  return vms.flatMap((vm) => {
    const info = objects.find(({ self }) => self.id === vm.ref.id)?.get("snapshot");
    return (info?.all("rootSnapshotList") ?? [])
      .flatMap(withChildren)
      .filter((tree) => tree.text("name").startsWith(PREFIX))
      .map((tree) => ({ id: tree.text("name").slice(PREFIX.length), vm, ref: tree.ref("snapshot")! }));
  });
}
