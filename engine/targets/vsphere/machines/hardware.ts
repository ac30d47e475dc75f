import { vmMemoryMiB, type NodePlan } from "../../../contracts/plan.js";
import type { Data } from "../client/schema.js";
import type { XmlNode } from "../client/xml.js";
import type { Findings } from "../findings.js";
import { addAdapter, diskGiB, growDisk, type DeviceChange } from "../inventory/devices.js";
import type { Network } from "../inventory/network.js";
import { missingDisks, smallDisks } from "./disks.js";
import { KEYS } from "./labels.js";
import type { Vm } from "./vm.js";

type Spec = Data<"VirtualMachineConfigSpec">;

/** One way in which a VM differs from its plan, and what repairs it. */
export interface Difference {
  phrase: string;
  spec: Spec;
  /** The VM must be off for it. A disk could grow while it runs, but the guest only fills it when it boots. */
  cold: boolean;
}

export function differences(vm: Vm, node: NodePlan, network: Network): Difference[] {
  const [{ cpus }, memoryMiB] = [node.size, vmMemoryMiB(node.size)];
  const found: Difference[] = [];
  const cold = (phrase: string, spec: Spec): void => void found.push({ phrase, spec, cold: true });
  const warm = (phrase: string, spec: Spec): void => void found.push({ phrase, spec, cold: false });
  const hot = (phrase: string, change: DeviceChange): void => warm(phrase, { deviceChange: [change] });

  if (vm.cpus !== cpus) cold(`has ${vm.cpus} CPUs, not ${cpus}`, { numCPUs: cpus, numCoresPerSocket: cpus });
  if (vm.memoryMiB !== memoryMiB) cold(`has ${vm.memoryMiB} MiB of memory, not ${memoryMiB}`, { memoryMB: memoryMiB });
  for (const { disk, wantedGiB } of smallDisks(vm, node))
    (disk === vm.disk ? cold : warm)(`has a ${diskGiB(disk)} GiB disk, not ${wantedGiB}`, {
      deviceChange: [growDisk(disk, wantedGiB)],
    });
  found.push(...missingDisks(vm, node));
  const { adapter } = vm;
  const backing = adapter?.get("backing");
  if (!adapter) {
    hot("has lost its network adapter", addAdapter(network.backing, vm.options[KEYS.mac] || node.mac));
  } else if (!backing || !network.holds(backing)) {
    hot(
      `is not on the network ${network.name}`,
      connect(adapter.edited({ backing: network.backing, externalId: undefined })),
    );
  } else if (!adapter.flag("connectable", vm.running ? "connected" : "startConnected")) {
    hot("has its network adapter disconnected", connect(adapter));
  }
  return found;
}

export function repairing(found: Difference[]): Spec {
  const specs = found.map(({ spec }) => spec);
  return { ...(Object.assign({}, ...specs) as Spec), deviceChange: specs.flatMap((spec) => spec.deviceChange ?? []) };
}

/** vSphere does not grow a disk that has a parent. */
export function diskObstacle(vm: Vm, node: NodePlan, findings: Findings): void {
  for (const { disk, wantedGiB } of smallDisks(vm, node).filter(({ disk }) => disk.get("backing", "parent"))) {
    const message = `The ${diskGiB(disk)} GiB disk of ${node.name} cannot grow to ${wantedGiB}: it is a linked clone, or has a snapshot.`;
    findings.fail("disk", "nodes", message, "Go back to the old size, or run `labwright recreate`.");
  }
}

function connect(adapter: XmlNode): DeviceChange {
  const connectable = adapter.get("connectable")?.edited({ startConnected: "true", connected: "true" });
  return { operation: "edit", device: adapter.edited({ connectable }) };
}
