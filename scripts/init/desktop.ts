import type { Document } from "yaml";
import { planFromArgs } from "../../engine/lab/load.js";
import { fittingSize, type Laptop, spareMemory } from "../../engine/targets/desktop/laptop.js";
import { findVmware } from "../../engine/targets/desktop/vmware/find.js";
import { productOf } from "../../engine/targets/desktop/vmware/places.js";

export interface Suggestion {
  preset: string;
  /** What was found on this machine. */
  found: string;
}

export async function suggestPreset(): Promise<Suggestion | undefined> {
  return (await findVmware()) && { preset: "desktop", found: productOf(process).name };
}

/** Where not even one node fits, the lab stays as it is, and `up` explains. */
export function shrinkToFit(lab: Document, laptop: Laptop): void {
  const { nodes } = planFromArgs(lab.toJS(), ".");
  const { cpus = 1, memoryMiB = 0 } = nodes[0]?.size ?? {};
  const fitting = fittingSize(spareMemory(laptop), { nodes: nodes.length, memoryMiB });
  if (fitting) lab.set("nodes", fitting.nodes);
  if (fitting && fitting.memoryMiB < memoryMiB) lab.setIn(["size", "memory"], `${fitting.memoryMiB}MiB`);
  if (laptop.cpus < cpus) lab.setIn(["size", "cpus"], laptop.cpus);
  // Rancher supports no other plugin on Arm.
  if (laptop.architecture === "arm64") lab.setIn(["cluster", "settings", "network", "plugin"], "flannel");
}
