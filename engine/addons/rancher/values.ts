// The part of Rancher's settings that holds secrets, and so is not in the plan.
import { uniq } from "es-toolkit";
import type { Settings } from "../../contracts/description.js";
import type { Plan, ProxyPlan } from "../../contracts/plan.js";
import { proxyUrl } from "../../workstation/proxy.js";

// The container's own cluster has these, whatever the lab's has.
const RANCHERS_OWN = ["0.0.0.0", "10.42.0.0/16", "10.43.0.0/16", "cattle-system.svc", ".svc", ".cluster.local"];

export function secretValues({ proxy }: Plan, password: string): Settings {
  return { bootstrapPassword: password, ...(proxy && { proxy: proxyUrl(proxy), noProxy: rancherNoProxy(proxy) }) };
}

export function rancherNoProxy({ noProxy }: ProxyPlan): string {
  return uniq([...noProxy, ...RANCHERS_OWN]).join();
}
