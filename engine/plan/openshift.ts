// What planning has in common for both generations of OKD.
import { uniq } from "es-toolkit/array";
import type { z } from "zod";
import type { Objections } from "../contracts/description.js";
import type { Plan, Size } from "../contracts/plan.js";
import { overlap, toRange } from "../spec/ipv4.js";
import { size } from "../spec/node-schema.js";
import { applySize } from "./sizes.js";

export const OPENSHIFT_RANGES = { pods: "10.128.0.0/14", services: "172.30.0.0/16" };
/** Of the share of the pod range that each node gets. */
export const HOST_PREFIX = 23;

export const minimum = size.optional().describe("Lowers the least size that OKD's nodes may have.");

/** A minimum that the user has set never raises what a role needs. */
export function lowered(least: Size, asked: z.output<typeof minimum>): Size {
  const { cpus, memoryMiB, diskGiB } = applySize(least, asked);
  return {
    cpus: Math.min(cpus, least.cpus),
    memoryMiB: Math.min(memoryMiB, least.memoryMiB),
    diskGiB: Math.min(diskGiB, least.diskGiB),
  };
}

/** `reserved` says who takes each range on every node. */
export function checkOpenShiftRanges(
  { network, nodes }: Plan,
  reserved: Record<string, string>,
  objections: Objections,
): void {
  for (const key of ["subnet", "pods", "services"] as const) {
    const own = network[key];
    for (const [range, owner] of Object.entries(reserved)) {
      if (!own || !overlap(toRange(own), toRange(range))) continue;
      const message = `${own} overlaps ${range}, which ${owner} takes on every node.`;
      objections.refuse({ path: ["network", key], message, fix: "Use a range apart from that." }, "cluster.kind");
    }
  }
  if (2 ** (HOST_PREFIX - toRange(network.pods).prefix) >= nodes.length) return;
  const message = `${network.pods} has no /${HOST_PREFIX} for each of the ${nodes.length} nodes.`;
  objections.refuse({ path: ["network", "pods"], message, fix: "Use a larger range." }, "cluster.kind");
}

export function withDirectHosts({ proxy }: Plan, hosts: string[]): Pick<Plan, "proxy"> {
  return proxy ? { proxy: { ...proxy, noProxy: uniq([...proxy.noProxy, ...hosts]) } } : {};
}

/** What no installed OpenShift can change, as a phrase that follows "cannot". */
export function networkChange({ network: old }: Plan, { network: next }: Plan): string | undefined {
  const key = (["domain", "pods", "services"] as const).find((key) => old[key] !== next[key]);
  return key && `change network.${key}`;
}
