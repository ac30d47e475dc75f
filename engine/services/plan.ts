import type { Settings } from "../contracts/description.js";
import { clusterNodes, type Plan } from "../contracts/plan.js";
import { SERVICES, type ServiceName, type ServicesPlan } from "../contracts/services.js";
import type { Draft } from "../spec/draft.js";
import type { Findings } from "../spec/findings.js";
import { contains, isBetween, toRange } from "../spec/ipv4.js";

const IMAGES = {
  storage: "docker.io/rancher/local-path-provisioner:v0.0.37",
  metrics: "registry.k8s.io/metrics-server/metrics-server:v0.8.1",
  networkPolicy: "docker.io/cloudnativelabs/kube-router:v2.11.1",
  loadBalancer: "docker.io/library/python:3.13.7-alpine3.22",
  addresses: "ghcr.io/kube-vip/kube-vip:v1.2.3",
};

/** What a lab gets without asking. A mirror may lack the images. */
export function hasDefaults({ target, registry, getsNoDefaults }: Draft): boolean {
  return Boolean(target.isOnWorkstation) && !registry && !getsNoDefaults;
}

function wishFor({ services }: Draft, name: ServiceName): boolean | undefined {
  const wish = typeof services === "object" ? services[name] : services;
  return wish === undefined ? undefined : wish !== false;
}

/** The installer's settings, without what the lab file turns off. */
export function settingsForServices(draft: Draft, settings: Settings): Settings {
  const own = draft.distro.kubernetes?.services;
  const isUnwanted = typeof draft.services === "object" && draft.services.metrics === false;
  return isUnwanted && own?.brings("metrics", settings) ? own.withoutMetrics(settings) : settings;
}

export function planServices(draft: Draft, plan: Plan, findings: Findings): Pick<Plan, "services" | "tools"> {
  const own = draft.cluster.byHand ? undefined : draft.distro.kubernetes?.services;
  if (!own) {
    if (draft.tools || SERVICES.some((name) => wishFor(draft, name)))
      findings.warn(
        "`services` and `tools` are only for a cluster of RKE or RKE2 that Labwright installs, so they do nothing here.",
      );
    return {};
  }
  const wanted = SERVICES.filter((name) => wishFor(draft, name) ?? hasDefaults(draft));
  const services: ServicesPlan = Object.fromEntries(
    wanted.map((name) => [name, own.brings(name, plan.cluster.settings) ? "distro" : "lab"]),
  );
  const balancer = typeof draft.services === "object" && draft.services.loadBalancer;
  if (typeof balancer === "object") {
    const [first = "", last = ""] = balancer.addresses.split(/\s*-\s*/);
    const problem =
      services.loadBalancer === "distro"
        ? "The cluster has a load balancer of its own."
        : rangeProblem(first, last, plan);
    const fix = "Give a range of the nodes' subnet that nothing else uses, or write `loadBalancer: true`.";
    if (problem)
      findings.refuse({ path: ["services", "loadBalancer", "addresses"], message: problem, fix }, "network", "nodes");
    services.addresses = { first, last };
  }
  return { ...(wanted.length > 0 && { services }), ...((draft.tools ?? hasDefaults(draft)) && { tools: true }) };
}

function rangeProblem(first: string, last: string, { network: { subnet, gateway }, nodes }: Plan): string | undefined {
  if (subnet && ![first, last].every((address) => contains(toRange(subnet), address)))
    return `It is not within the subnet ${subnet}.`;
  const node = nodes.find(({ internalAddress }) => isBetween({ first, last }, internalAddress));
  if (node) return `It holds ${node.internalAddress}, the address of ${node.name}.`;
  return isBetween({ first, last }, gateway) ? `It holds the gateway ${gateway}.` : undefined;
}

export function imageOf({ registry }: Plan, part: keyof typeof IMAGES): string {
  return registry ? IMAGES[part].replace(/^[^/]+/, registry.url) : IMAGES[part];
}

/** Each with its original, and the number of nodes that pull it. */
export function serviceImages(plan: Plan): { image: string; original: string; pulls: number }[] {
  const { services = {} } = plan;
  const parts = [
    ...SERVICES.filter((name) => services[name] === "lab"),
    ...(services.addresses ? ["addresses" as const] : []),
  ];
  return parts.map((part) => ({
    image: imageOf(plan, part),
    original: IMAGES[part],
    pulls: part === "networkPolicy" || part === "addresses" ? clusterNodes(plan).length : 1,
  }));
}
