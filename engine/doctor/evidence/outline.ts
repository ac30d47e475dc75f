import { kubernetesOf } from "../../catalogue.js";
import type { NodeLayout } from "../../contracts/node-layout.js";
import type { Lab } from "../../lab/lab.js";
import { certificatesIssued } from "./certificates.js";
import { rulesFor } from "../rules.js";
import type { LabOutline } from "./evidence.js";

export async function outlineOf(
  { plan, awaitsBaseline, identity, kubeconfig }: Lab,
  layout: NodeLayout,
): Promise<LabOutline> {
  const { slowInstall } = await rulesFor(plan.cluster.kind);
  const { name, os, nodes, network, ports, docker, cluster } = plan;
  const kubernetes = kubernetesOf(cluster.kind);
  return {
    ...{ name, os, nodes, network, ports, docker },
    target: plan.target.kind,
    distro: cluster.kind,
    version: cluster.version,
    prepared: !awaitsBaseline,
    installed: kubeconfig !== undefined,
    services: Object.fromEntries(nodes.map((node) => [node.name, layout.servicesOn(node)])),
    clusterDomain: kubernetes?.clusterDomain(cluster.settings),
    dnsName: cluster.dnsName,
    dockerSeries: kubernetes?.dockerSeries?.(cluster.version ?? ""),
    smallestNode: kubernetes?.smallestNode,
    issued: identity === undefined ? undefined : certificatesIssued(identity, layout),
    owner: identity === undefined ? undefined : layout.owner?.in(identity),
    own: layout.own,
    unfinished: identity !== undefined && kubeconfig === undefined ? slowInstall?.passing : undefined,
    skip: plan.preflight?.skip ?? [],
  };
}
