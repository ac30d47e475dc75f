import { apiPortOf, ingressPortsOf, namesOf, nodesIn, rancherPortOf, type NodeGroup, type Plan } from "./plan.js";
import type { Endpoints } from "./target.js";

export type Urls = Partial<Record<keyof Endpoints | "console" | "rancher", string>>;

/** Where people reach the API and ingress: at the target's endpoints, or else at a VIP or on the first node that serves each. */
export function urlsOf(plan: Plan, endpoints: Endpoints): Urls {
  const url = (scheme: string, endpoint: string | undefined, group: NodeGroup, port: string): string | undefined => {
    const [node] = nodesIn(plan, group);
    return node && plan.cluster.version && `${scheme}://${endpoint ?? node.address + port}`;
  };
  const ingress = ingressPortsOf(plan);
  const { apiName, vips, console } = namesOf(plan) ?? {};
  const port = `:${apiPortOf(plan)}`;
  const urls = {
    api: url("https", endpoints.api ?? (vips && apiName + port), "controlplane", port),
    http: url("http", endpoints.http ?? vips?.ingress, "ingress", unless(80, ingress.http)),
    https: url("https", endpoints.https ?? vips?.ingress, "ingress", unless(443, ingress.https)),
    console,
    rancher: rancherUrl(plan, endpoints),
  };
  return Object.fromEntries(Object.entries(urls).filter(([, value]) => value !== undefined));
}

/** Behind an endpoint, the name has that port. A container beside a cluster is not behind the cluster's. */
export function rancherUrl(plan: Plan, { https }: Endpoints): string | undefined {
  const rancher = plan.addons?.rancher;
  if (!rancher) return undefined;
  const isForwarded = https && !(rancher.node && plan.cluster.version);
  const port = isForwarded ? Number(new URL(`https://${https}`).port || 443) : rancherPortOf(plan, rancher);
  return `https://${rancher.hostname}${unless(443, port)}`;
}

function unless(usual: number, port: number): string {
  return port === usual ? "" : `:${port}`;
}
