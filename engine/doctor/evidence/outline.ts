import { kubernetesOf } from "../../catalogue.js";
import type { BaselineRequest } from "../../baseline/index.js";
import { certificatesIssued } from "./certificates.js";
import type { LabOutline } from "./evidence.js";
import type { AddonAccess } from "../../contracts/addons.js";
import type { Distro, Fleet } from "../../distros/distro.js";
import { LabError } from "../../contracts/error.js";
import type { Plan } from "../../contracts/plan.js";

/** A lab to examine, repair or break: one of ours at any stage, or someone's own cluster. */
export interface Lab extends Omit<Fleet, "hosts"> {
  /** Whether the nodes are past the baseline, so that nothing is still to be set right by it. */
  prepared: boolean;
  /** Present if our baseline made them so. */
  baseline?: BaselineRequest;
  /** Our identity for the cluster, or the state that its installer left beside the lab file. Secret. */
  state?: string;
  /** Of a cluster that we installed. Any other is only read. Secret. */
  kubeconfig?: string;
  /** For the gates of its add-ons, once `up` has come to them. Secret. */
  addons?: AddonAccess;
}

export function outlineOf(
  { plan, prepared, state, kubeconfig }: Lab,
  { layout, slowInstall }: Pick<Distro, "layout" | "slowInstall">,
): LabOutline {
  const { name, os, nodes, network, ports, docker, cluster } = plan;
  const kubernetes = kubernetesOf(cluster.kind);
  return {
    ...{ name, os, nodes, network, ports, docker },
    target: plan.target.kind,
    distro: cluster.kind,
    version: cluster.version,
    prepared,
    installed: kubeconfig !== undefined,
    services: Object.fromEntries(nodes.map((node) => [node.name, layout.servicesOn(node)])),
    clusterDomain: kubernetes?.clusterDomain(cluster.settings),
    dnsName: cluster.dnsName,
    dockerSeries: kubernetes?.dockerSeries?.(cluster.version ?? ""),
    smallestNode: kubernetes?.smallestNode,
    issued: state === undefined ? undefined : certificatesIssued(state, layout),
    owner: state === undefined ? undefined : layout.owner?.in(state),
    own: layout.own,
    unfinished: state !== undefined && kubeconfig === undefined ? slowInstall?.passing : undefined,
    skip: plan.preflight?.skip ?? [],
  };
}

export function requireDistro({ name, cluster }: Plan): void {
  if (cluster.version !== undefined) return;
  const message = `The lab ${name} has prepared nodes and no cluster.`;
  const fix = "Set `cluster: rke` in the lab file.";
  throw new LabError({ category: "input", code: "lab.no-cluster", subject: name, message, fix });
}
