import { sumBy, uniq } from "es-toolkit";
import { totalDiskGiB, type NodePlan, type Plan } from "../../../contracts/plan.js";
import { cpuNeedOf, levelOf } from "../cpu-level.js";
import type { VsphereSettings } from "../description.js";
import type { Findings } from "../findings.js";
import type { EsxiHost } from "../inventory/compute.js";
import type { Datastore } from "../inventory/datastore.js";
import type { Placement } from "../inventory/placement.js";
import { isLinked, type Template } from "../templates/template.js";

// Roughly what packages and a cluster's images add to a thin disk. The rest is taken only as the lab fills it.
const FIRST_WRITES_GIB = 10;
export const ISO_GIB = 1.5;

const gib = (mebibytes: number): string => `${+(Math.max(mebibytes, 0) / 1024).toFixed(1)} GiB`;

export function checkProcessors(plan: Plan, hosts: EsxiHost[], findings: Findings): void {
  const threads = Math.max(...hosts.map((host) => host.threads));
  const tooWide = plan.nodes.filter((node) => node.size.cpus > threads).map((node) => node.name);
  if (tooWide.length > 0) {
    const message = `The largest host has ${threads} logical processors, fewer than ${tooWide.join(", ")} should have.`;
    findings.fail("capacity", "nodes", message, "Give the nodes fewer CPUs, or name another cluster.");
  }

  const need = cpuNeedOf(plan);
  if (!need) return;
  const level = `x86-64-v${need.level}`;
  const modes = uniq(hosts.map((host) => host.evcMode).filter(Boolean));
  const low = modes.filter((mode) => (levelOf(mode) ?? Infinity) < need.level);
  const unknown = modes.filter((mode) => levelOf(mode) === undefined);
  if (low.length > 0) {
    const message = `The EVC level ${low.join(", ")} is below ${level}, so ${need.needer} would die of illegal instructions.`;
    const fix = `Raise the EVC mode to ${need.lowestModes}, or name another cluster.`;
    findings.fail("evc", "target.cluster", message, fix);
  }
  if (unknown.length > 0)
    findings.warn(`The EVC level ${unknown.join(", ")} is unknown; ${level} is needed for ${need.needer}.`);
}

/** `neededMiB` is what the lab does not use yet. */
export function checkMemory(
  neededMiB: number,
  { hosts, pool }: Partial<Placement>,
  overcommit: boolean,
  findings: Findings,
): void {
  const limits = [
    { where: "the cluster's hosts have", free: hosts && sumBy(hosts, (host) => Math.max(host.freeMemoryMiB, 0)) },
    { where: `the resource pool "${pool?.name}" has`, free: pool?.freeMemoryMiB },
  ];
  for (const { where, free } of limits) {
    if (free === undefined || neededMiB <= Math.max(free, 0)) continue;
    const message = `The lab needs ${gib(neededMiB)} more memory, and ${where} ${gib(free)} free.`;
    const fix =
      "Free some memory, or give the nodes less. To run short of memory all the same, set `overcommit: true`.";
    if (overcommit) findings.warn(message);
    else findings.fail("capacity", "nodes", message, fix);
  }
}

interface Storage {
  datastore: Datastore;
  template?: Template;
  clone: VsphereSettings["clone"];
  bootsIso: boolean;
}

export function checkStorage(
  newNodes: NodePlan[],
  { datastore, template, clone, bootsIso }: Storage,
  findings: Findings,
): void {
  const freeMiB = datastore.freeBytes / 2 ** 20;
  const isoMiB = bootsIso && newNodes.length > 0 ? ISO_GIB * 1024 : 0;
  const swapAndIsoMiB = isoMiB + sumBy(newNodes, ({ size }) => size.memoryMiB);
  const atFirstMiB = sumBy(newNodes, ({ size }) => {
    const copiedMiB = template && !isLinked(clone, template, size) ? template.usedBytes / 2 ** 20 : 0;
    return Math.min(copiedMiB + FIRST_WRITES_GIB * 1024, size.diskGiB * 1024);
  });
  const atMostMiB = sumBy(newNodes, (node) => totalDiskGiB(node) * 1024);
  const has = `The datastore "${datastore.name}" has ${gib(freeMiB)} free`;
  if (freeMiB < swapAndIsoMiB + atFirstMiB) {
    const message = `${has}, and the new VMs need about ${gib(swapAndIsoMiB + atFirstMiB)} to start with.`;
    findings.fail("capacity", "target.datastore", message, "Free some space, or name another datastore.");
  } else if (freeMiB < swapAndIsoMiB + atMostMiB) {
    findings.warn(`${has}, and the new VMs can grow to ${gib(swapAndIsoMiB + atMostMiB)}.`);
  }
}
