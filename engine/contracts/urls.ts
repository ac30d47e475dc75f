import { nodesIn, type NodeGroup, type Plan } from "./plan.js";
import type { Endpoints } from "./target.js";

export type Urls = Partial<Record<keyof Endpoints, string>>;

/** Where people reach the API and ingress: at the target's endpoints, or else on the first node that serves each. */
export function urlsOf(plan: Plan, endpoints: Endpoints): Urls {
  const url = (scheme: string, endpoint: string | undefined, group: NodeGroup, port = ""): string | undefined => {
    const [node] = nodesIn(plan, group);
    return node && `${scheme}://${endpoint ?? node.address + port}`;
  };
  const urls = {
    api: url("https", endpoints.api, "controlplane", ":6443"),
    http: url("http", endpoints.http, "ingress"),
    https: url("https", endpoints.https, "ingress"),
  };
  return Object.fromEntries(Object.entries(urls).filter(([, value]) => value !== undefined));
}
