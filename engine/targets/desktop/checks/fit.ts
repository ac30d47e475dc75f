// Whether a lab suits this machine and its VMware.
import { maxBy, sumBy } from "es-toolkit";
import { kubernetesOf } from "../../../catalogue.js";
import type { Plan } from "../../../contracts/plan.js";
import type { Obstacle } from "../errors.js";
import { fittingSize, type Laptop, spareMemory } from "../laptop.js";
import type { Neighbour } from "../machines/neighbours.js";
import { productOf } from "../vmware/places.js";

type Sketch = Pick<Plan, "nodes" | "cluster">;

export function releaseObstacles(
  { edition, version }: { edition: string; version: string },
  laptop: Laptop,
): Obstacle[] {
  const { name, oldest } = productOf(laptop);
  const refuse = (message: string): Obstacle[] => [
    { code: "release", path: "target", message, fix: `Install ${name} Pro ${oldest} or later, which is free.` },
  ];
  if (edition === "Player") return refuse("VMware Player can make neither linked clones nor snapshots.");
  return version.localeCompare(oldest, "en", { numeric: true }) < 0 ? refuse(`${name} ${version} is too old.`) : [];
}

export function architectureObstacles({ cluster }: Sketch, { platform, architecture }: Laptop): Obstacle[] {
  const refuse = (path: string, message: string, fix: string): Obstacle[] => [
    { code: "architecture", path, message, fix },
  ];
  if (architecture === "arm64" && platform !== "darwin")
    return refuse("target", "VMware Workstation does not run on Arm.", "Use an x86-64 machine, or another target.");
  const misfit = kubernetesOf(cluster.kind)?.onArchitecture?.(cluster, architecture);
  if (!misfit || "warning" in misfit) return [];
  const message = `This machine runs only ${architecture} guests${misfit.but ? `, and ${misfit.but}` : ""}.`;
  return refuse(misfit.path, message, misfit.fix);
}

export function cpuObstacles({ nodes }: Sketch, { cpus }: Laptop): Obstacle[] {
  const largest = maxBy(nodes, ({ size }) => size.cpus);
  if (!largest || largest.size.cpus <= cpus) return [];
  const message = `${largest.name} is to have ${largest.size.cpus} CPUs, and VMware starts no VM with more than this machine's ${cpus}.`;
  return [{ code: "cpus", path: "size.cpus", message, fix: `Set size.cpus: ${cpus}.` }];
}

export function memoryObstacles({ nodes }: Sketch, laptop: Laptop, neighbours: Neighbour[]): Obstacle[] {
  const takenMiB = sumBy(neighbours, ({ memoryMiB }) => memoryMiB);
  const [needed, spare] = [sumBy(nodes, ({ size }) => size.memoryMiB), spareMemory(laptop, takenMiB)];
  if (needed <= spare) return [];
  const wanted = { nodes: nodes.length, memoryMiB: Math.max(...nodes.map(({ size }) => size.memoryMiB)) };
  const offer = fittingSize(spare, wanted, Math.max(...nodes.map(({ smallest }) => smallest?.memoryMiB ?? 0)));
  const others = takenMiB > 0 ? `, while other VMs take ${takenMiB} MiB` : "";
  const message = `The nodes need ${needed} MiB of memory, and this machine can spare ${spare} of its ${laptop.memoryMiB}${others}.`;
  const fix = [
    offer
      ? `This fits: \`nodes: ${offer.nodes}\` and \`size: {memory: ${offer.memoryMiB}MiB}\`.`
      : "No useful node fits.",
    ...(takenMiB > 0 ? ["Stopping the other VMs makes room."] : []),
    "To go on anyway, set target.overcommit: true.",
  ];
  return [{ code: "memory", path: "size.memory", message, fix: fix.join(" ") }];
}
