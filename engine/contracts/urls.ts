import { apiPortOf, namesOf, type NodeGroup, nodesIn, type Plan } from "./plan.js";
import type { Endpoints } from "./target.js";

export type Urls = Partial<Record<keyof Endpoints | "console" | "rancher", string>>;

/** Where people reach the API and ingress: at the target's endpoints, or else at a VIP or on the first node that serves each. */
export function urlsOf(plan: Plan, endpoints: Endpoints): Urls {
  const url = (scheme: string, endpoint: string | undefined, group: NodeGroup, port = ""): string | undefined => {
    const [node] = nodesIn(plan, group);
    return node && plan.cluster.version && `${scheme}://${endpoint ?? node.address + port}`;
  };
  const { apiName, vips, console } = namesOf(plan) ?? {};
  const port = `:${apiPortOf(plan)}`;
  const urls = {
    api: url("https", endpoints.api ?? (vips && apiName + port), "controlplane", port),
    http: url("http", endpoints.http ?? vips?.ingress, "ingress"),
    https: url("https", endpoints.https ?? vips?.ingress, "ingress"),
    console,
    rancher: rancherUrl(plan, endpoints),
  };
  return Object.fromEntries(Object.entries(urls).filter(([, value]) => value !== undefined));
}

/** Behind an endpoint, the name has that port. A container beside a cluster is not behind the cluster's. */
export function rancherUrl({ addons, cluster }: Plan, { https }: Endpoints): string | undefined {
  if (!addons?.rancher) return undefined;
  const { hostname, node } = addons.rancher;
  const port = https && !(node && cluster.version) ? new URL(`https://${https}`).port : "";
  return `https://${hostname}${port && `:${port}`}`;
}
