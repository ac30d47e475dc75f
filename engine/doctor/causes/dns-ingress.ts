import { isSubset } from "es-toolkit";
import type { ClusterEvidence, Workload } from "../evidence/evidence.js";
import type { Cause, Finding } from "../cause.js";

const NO_DNS = { anywhere: ["dns.service"] };
const NO_INGRESS = { anywhere: ["ingress.response", "ingress.url"] };

export const noDnsPods: Cause = {
  id: "dns.no-pods",
  area: "kubernetes",
  title: "The cluster's DNS has no pods",
  explanation: "Its Deployment is scaled to zero or deleted. Pods reach each other by address, and resolve no name.",
  hint: "Who answers a pod's DNS queries, and how many of them are there?",
  leadsTo: NO_DNS,
  find({ cluster }) {
    const servers = dnsWorkloads(cluster);
    if (!cluster.dns || servers.some(({ wanted }) => wanted > 0)) return [];
    const evidence = servers.map(({ name }) => `The Deployment kube-system/${name} wants 0 pods`);
    const fix = servers[0]
      ? `Run \`labwright kubectl -- -n kube-system scale deployment ${servers[0].name} --replicas 2\`, and check its autoscaler.`
      : "Apply the DNS add-on again.";
    return [{ problem: `the cluster's DNS is ${servers[0] ? "scaled to zero" : "not deployed"}`, evidence, fix }];
  },
};

export const dnsSelector: Cause = {
  id: "dns.selector",
  area: "kubernetes",
  title: "The DNS Service selects no pod",
  explanation:
    "The DNS pods run, but the selector of the Service kube-dns does not match their labels, so it has no endpoints.",
  hint: "The DNS pods run. Does their Service have endpoints?",
  hopelessIn: "gates",
  leadsTo: NO_DNS,
  find({ cluster, lab: { dnsName = "kube-dns" } }) {
    const [server] = dnsWorkloads(cluster);
    if (!server || !cluster.dns || selects(cluster.dns.selector, server.labels)) return [];
    const evidence = [
      `It selects ${pairs(cluster.dns.selector).join()}`,
      `The pods have ${pairs(server.labels).join()}`,
    ];
    const fix = `Correct the selector: \`labwright kubectl -- -n kube-system edit service ${dnsName}\`.`;
    return [{ problem: `the Service ${dnsName} selects none of the DNS pods`, evidence, fix }];
  },
};

export const corefile: Cause = {
  id: "dns.corefile",
  area: "kubernetes",
  title: "CoreDNS does not serve the cluster's domain",
  explanation:
    "Its Corefile has no `kubernetes` line for the domain that pods search, so it answers that no Service exists.",
  hint: "DNS answers, but knows no Service. Read its settings.",
  hopelessIn: "gates",
  leadsTo: NO_DNS,
  find(seen) {
    const text = seen.cluster.dns?.corefile;
    if (text === undefined) return [];
    const zones = /^[ \t]*kubernetes\b(.*)/m.exec(text)?.[1]?.trim();
    const domain = seen.lab.clusterDomain ?? "cluster.local";
    if (zones?.split(/\s+/).some((zone) => zone.replace(/\.$/, "") === domain)) return [];
    const evidence = [
      zones === undefined ? "The Corefile has no `kubernetes` line" : `The Corefile has: kubernetes ${zones}`,
    ];
    const fix = `Correct it with \`labwright kubectl -- -n kube-system edit configmap ${seen.lab.dnsName ?? "coredns"}\`, and restart the DNS pods.`;
    // The domain of someone else's cluster is only a guess.
    const warning = zones !== undefined && !seen.lab.installed;
    return [{ problem: `CoreDNS does not serve ${domain}`, evidence, fix, warning }];
  },
};

export const noIngressClass: Cause = {
  id: "ingress.no-class",
  area: "kubernetes",
  title: "The cluster has no IngressClass",
  explanation: "The controller runs, and takes only Ingresses of its class, which is gone.",
  hint: "How does an Ingress say which controller should serve it?",
  leadsTo: NO_INGRESS,
  find({ cluster, lab }) {
    const [controller] = ingressWorkloads(cluster);
    if (!controller || cluster.ingressClasses.length) return [];
    const evidence = [`The controller is ${controller.namespace}/${controller.name}`];
    const fix = "Create the controller's IngressClass again.";
    // Older controllers need none.
    return [{ problem: "the cluster has no IngressClass", evidence, fix, warning: !lab.installed }];
  },
};

export const ingressNotScheduled: Cause = {
  id: "ingress.not-scheduled",
  area: "kubernetes",
  title: "An ingress node runs no controller",
  explanation:
    "The node lacks a label that the controller's DaemonSet selects, or has a taint that it does not tolerate.",
  hint: "On which nodes does the ingress controller run, and what decides that?",
  leadsTo: NO_INGRESS,
  find({ cluster, lab }) {
    const [controller] = ingressWorkloads(cluster);
    if (!controller) return [];
    return cluster.nodes.flatMap(({ name, labels }): Finding | [] => {
      const missing = pairs(controller.nodeSelector).filter((pair) => !pairs(labels).includes(pair));
      const hasPod = cluster.pods.some(
        (pod) => pod.node === name && pod.namespace === controller.namespace && selects(controller.labels, pod.labels),
      );
      if (!lab.nodes.some((node) => node.name === name && node.ingress) || (hasPod && missing.length === 0)) return [];
      return {
        nodes: [name],
        problem: "the ingress controller is not scheduled there",
        evidence: [
          missing.length ? `${name} lacks the label ${missing.join()}` : `${name} has no pod of ${controller.name}`,
        ],
        fix: missing.length ? `Label NODES with ${missing.join(" ")}.` : "Look for a taint on NODES.",
        warning: !lab.installed,
      };
    });
  },
};

function dnsWorkloads(cluster: ClusterEvidence): Workload[] {
  return cluster.workloads.filter(
    ({ namespace, labels }) => namespace === "kube-system" && labels["k8s-app"] === "kube-dns",
  );
}

function ingressWorkloads(cluster: ClusterEvidence): Workload[] {
  return cluster.workloads.filter(
    ({ kind, namespace, name }) =>
      kind === "DaemonSet" && (namespace.startsWith("ingress") || /^rke2-(ingress-nginx|traefik)/.test(name)),
  );
}

function selects(selector: Record<string, string>, labels: Record<string, string>): boolean {
  return pairs(selector).length > 0 && isSubset(pairs(labels), pairs(selector));
}

function pairs(labels: Record<string, string>): string[] {
  return Object.entries(labels).map(([key, value]) => `${key}=${value}`);
}
