import type { Objections } from "../../contracts/description.js";
import { clusterNodes, minorOf, type Plan } from "../../contracts/plan.js";
import { networkChange } from "../../plan/network.js";
import { optionsOf } from "./options.js";
import { clusterDomain, ingressesOf, pluginsOf } from "./settings.js";

export function finishPlan(plan: Plan, objections: Objections): Plan {
  const { offlineFolder, releaseUrl } = optionsOf(plan);
  if (offlineFolder && releaseUrl) {
    const message = "Nothing is downloaded where there is an offlineFolder.";
    objections.refuse({ path: ["cluster", "releaseUrl"], message, fix: "Remove one of the two." });
  }
  if (plan.registry && plan.cluster.settings["private-registry"]) {
    const path = ["cluster", "settings", "private-registry"];
    const message = "This file would take the place of the one that Labwright writes for `registry`.";
    objections.refuse({ path, message, fix: "Remove one of the two." });
  }
  if (ingressesOf(plan).length === 0 && !plan.gates.skip.includes("ingress")) {
    objections.warn("The cluster has no ingress controller, so `up` will fail unless gates.skip has ingress.");
  }
  return { ...plan, cluster: { ...plan.cluster, dnsName: "rke2-coredns-rke2-coredns" } };
}

export function obstacleBetween(old: Plan, next: Plan): string | undefined {
  const [from = "", to = ""] = [old.cluster.version, next.cluster.version];
  const step = minorOf(to) - minorOf(from);
  if (step < 0) return `go back from Kubernetes ${from} to ${to}`;
  if (step > 1) return `skip a minor version, from Kubernetes ${from} to ${to}`;
  const changed = clusterNodes(next).find(({ name, roles }) =>
    clusterNodes(old).some((node) => node.name === name && node.roles.join() !== roles.join()),
  );
  if (changed) return `change the roles of ${changed.name}`;
  const [before, after] = [old.cluster.settings, next.cluster.settings];
  if (pluginsOf(before).at(-1) !== pluginsOf(after).at(-1)) return "change its network plugin";
  if (clusterDomain(before) !== clusterDomain(after)) return "change its cluster-domain";
  return networkChange(old, next, ["pods", "services"]);
}
