import { clusterNodes, kubeNameOf, nodesIn, type NodePlan, type Plan } from "../../contracts/plan.js";

const TRAFFIC =
  /\{\{TRAFFIC_HOST(\d)_(\d{1,5})\}\}|https?:\/\/\[\[HOST(\d)?_SUBDOMAIN\]\]-(\d{1,5})-\[\[KATACODA_HOST\]\]\.environments\.katacoda\.com/g;

/** How a reader gets to the nodes' ports. */
export interface Traffic {
  url(node: string, port: number): string;
  selector: string;
}

/** A lesson's machines, the one with kubectl first. */
export function hostsOf(plan: Plan): NodePlan[] {
  return [...new Set([...nodesIn(plan, "controlplane"), ...clusterNodes(plan), ...plan.nodes])];
}

/** The values are names and addresses that the plan has checked, so they are safe in a script too. */
export function fillNames(text: string, plan: Plan): string {
  const hosts = hostsOf(plan);
  return text
    .replaceAll("{{LAB_IMAGE}}", () => plan.gates.image)
    .replace(/\{\{(NODE|ADDRESS)(?:_(\d+))?\}\}/g, (whole, what: string, number?: string) => {
      const node = number ? plan.nodes[Number(number) - 1] : hosts[0];
      return !node ? whole : what === "NODE" ? kubeNameOf(plan, node.name) : node.internalAddress;
    })
    .replace(/\[\[HOST(\d)?_IP\]\]/g, (whole, number = "1") => hosts[Number(number) - 1]?.internalAddress ?? whole);
}

export function fillPage(markdown: string, plan: Plan, traffic: Traffic): string {
  const hosts = hostsOf(plan);
  return fillNames(markdown, plan)
    .replaceAll("{{TRAFFIC_SELECTOR}}", () => traffic.selector)
    .replace(TRAFFIC, (whole, host?: string, port?: string, oldHost?: string, oldPort?: string) => {
      const node = hosts[Number(host ?? oldHost ?? 1) - 1];
      return node ? traffic.url(node.name, Number(port ?? oldPort)) : whole;
    });
}
