import type { NodePlan } from "../../contracts/plan.js";

export function isServer({ roles }: Pick<NodePlan, "roles">): boolean {
  return roles.includes("etcd") || roles.includes("controlplane");
}

export function unitOf(node: Pick<NodePlan, "roles">): string {
  return isServer(node) ? "rke2-server" : "rke2-agent";
}
