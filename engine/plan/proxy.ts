import { compact, uniq } from "es-toolkit/array";
import type { Plan, ProxyPlan } from "../contracts/plan.js";
import type { Draft } from "../spec/draft.js";

/** Not every program reads ranges or suffixes in NO_PROXY, so each node's names and addresses are listed too. */
export function planProxy(draft: Draft, plan: Pick<Plan, "nodes" | "network" | "cluster">): ProxyPlan | undefined {
  if (!draft.proxy) return undefined;
  const { subnet, pods, services, domain } = plan.network;
  const clusterDomain = draft.distro.kubernetes?.clusterDomain(plan.cluster.settings);
  const noProxy = [
    ...["localhost", "127.0.0.1", "127.0.0.0/8", "::1"],
    ...plan.nodes.flatMap((node) => [node.name, `${node.name}.${domain}`, node.address, node.internalAddress]),
    ...[subnet, `.${domain}`],
    ...(clusterDomain ? [pods, services, ".svc", `.${clusterDomain}`] : []),
    ...(draft.proxy.noProxy ?? []),
  ];
  return { ...draft.proxy, noProxy: uniq(compact(noProxy)) };
}

export function withDirectHosts({ proxy }: Plan, hosts: string[]): Pick<Plan, "proxy"> {
  return proxy ? { proxy: { ...proxy, noProxy: uniq([...proxy.noProxy, ...hosts]) } } : {};
}
