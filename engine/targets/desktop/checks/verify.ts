// All that can be known before anything is downloaded.
import { existsSync } from "node:fs";
import { compact, sumBy, uniq, uniqBy } from "es-toolkit";
import { kubernetesOf } from "../../../catalogue.js";
import { warn } from "../../../contracts/events.js";
import type { NodePlan, Plan } from "../../../contracts/plan.js";
import { home } from "../../../lab/home.js";
import { requireDisk } from "../../../workstation/capacity.js";
import { cacheFolder } from "../../../workstation/paths.js";
import { type Base, baseFor, noImage } from "../base/base-vm.js";
import { conversionObstacles } from "../base/disk.js";
import { fileOf } from "../base/image.js";
import type { DesktopSettings } from "../description.js";
import { type Obstacle, refuseObstacles } from "../errors.js";
import type { Lab } from "../lab.js";
import { labNeighboursOf, neighboursOf } from "../machines/neighbours.js";
import { identityOf, vmOf } from "../machines/vm.js";
import { releaseOf } from "../vmware/find.js";
import { findNat } from "../vmware/nat.js";
import { addressObstacles } from "./addresses.js";
import { architectureObstacles, cpuObstacles, memoryObstacles, releaseObstacles } from "./fit.js";

const GIB = 2 ** 30;
// Ubuntu's image, the same unpacked, and what a node writes by the time that its cluster is up.
const [DOWNLOAD_GIB, BASE_GIB, NODE_GIB] = [1, 3, 6];

export async function verify(lab: Lab, plan: Plan<DesktopSettings>): Promise<void> {
  const { laptop, settings, context, mark } = lab;
  const [release, neighbours] = await Promise.all([releaseOf(lab.vmware), neighboursOf(lab)]);
  if (!release) warn(context, "VMware's version cannot be read, since vmware-vmx is not near vmrun.");
  const misfit = kubernetesOf(plan.cluster.kind)?.onArchitecture?.(plan.cluster, laptop.architecture);
  if (misfit && "warning" in misfit) warn(context, misfit.warning);
  const lacking = memoryObstacles(plan, laptop, neighbours);
  if (settings.overcommit) for (const { message } of lacking) warn(context, message);

  const isNew = (node: NodePlan): boolean => vmOf(mark, node.name).record?.identity !== identityOf({ ...plan, node });
  const newNodes = plan.nodes.filter(isNew);
  // Labs that share addresses already can still take turns.
  const kept = plan.nodes.filter((node) => !isNew(node)).map(({ address }) => address);
  const resting = labNeighboursOf(lab).filter(({ address = "" }) => !kept.includes(address));
  const bases = uniq(newNodes.map(({ size }) => size.diskGiB)).map((sizeGiB) => baseFor(lab, plan.os, sizeGiB));
  const unmade = compact(bases).filter((base) => !base.isReady());
  refuseObstacles([
    ...(release ? releaseObstacles(release, laptop) : []),
    ...architectureObstacles(plan, laptop),
    ...cpuObstacles(plan, laptop),
    ...(settings.overcommit ? [] : lacking),
    ...addressObstacles(plan, findNat(settings), [...neighbours, ...resting]),
    ...(bases.includes(undefined) ? [noImage(plan.os)] : []),
    ...(unmade[0] ? await conversionObstacles(unmade[0].image, lab.vmware) : []),
    ...uniqBy(
      plan.nodes.filter((node) => !isNew(node)).flatMap((node) => growthObstacles(lab, node)),
      ({ code }) => code,
    ),
  ]);
  await requireRoom(newNodes, unmade);
}

function growthObstacles({ mark }: Lab, { name, size }: NodePlan): Obstacle[] {
  const has = vmOf(mark, name).record?.diskGiB ?? Infinity;
  if (has >= size.diskGiB) return [];
  const message = `${name} has a disk of ${has} GiB, and a linked clone's cannot grow to ${size.diskGiB}.`;
  const fix = "Undo the edit, or run `labwright recreate`, which deletes the lab's data.";
  return [{ code: "disk-size", path: "size.disk", message, fix }];
}

async function requireRoom(nodes: NodePlan[], bases: Base[]): Promise<void> {
  const downloadGiB = bases.some(({ image }) => !existsSync(fileOf(image))) ? DOWNLOAD_GIB : 0;
  const vmsGiB = bases.length * BASE_GIB + sumBy(nodes, ({ size }) => Math.min(size.diskGiB, NODE_GIB));
  await requireDisk(cacheFolder(), downloadGiB * GIB, "the cloud image");
  // As a rule, the two folders are on one disk.
  await requireDisk(
    home.vms(),
    (downloadGiB + vmsGiB) * GIB,
    `${nodes.length} VMs of about ${NODE_GIB} GiB and their base`,
  );
}
