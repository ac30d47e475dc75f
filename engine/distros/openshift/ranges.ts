// What planning has in common for both generations of OKD.
import type { Objections } from "../../contracts/description.js";
import type { Plan } from "../../contracts/plan.js";
import { overlap, toRange } from "../../spec/ipv4.js";

export const OPENSHIFT_RANGES = { pods: "10.128.0.0/14", services: "172.30.0.0/16" };
/** Of the share of the pod range that each node gets. */
export const HOST_PREFIX = 23;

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
