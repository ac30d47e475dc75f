import { describeCondition, unmet } from "../operators.js";
import type { Cause, Finding } from "../../../doctor/cause.js";
import { NO_KUBELET, NO_POD_NETWORK, together } from "../../../doctor/causes/effects.js";

// A working approver takes seconds.
const UNAPPROVED_SECONDS = 30;
// Others fail because these do.
const DEEPEST_FIRST = [
  "etcd",
  "kube-apiserver",
  "kube-controller-manager",
  "network",
  "dns",
  "machine-config",
  "openshift-apiserver",
  "ingress",
];

export const pendingRequests: Cause = {
  id: "certificates.pending-requests",
  area: "certificates",
  title: "Kubelets wait for their certificates to be approved",
  explanation:
    "A new cluster's kubelet certificates last a day, and later ones a month. A cluster that is off when they are due comes back with kubelets that cannot log in. They ask anew, and the approver is a pod that none of them can start. Nodes and operators may still read healthy. A request that is not from a node of the lab is only a warning.",
  hint: "Was the lab off for long? List the certificate signing requests.",
  leadsTo: together(NO_KUBELET, {
    here: ["kubelet"],
    anywhere: [...(NO_POD_NETWORK.anywhere ?? []), "controllers.not-working"],
  }),
  find(seen) {
    const pending = seen.see(seen.cluster.requests, "the certificate signing requests");
    return pending
      .filter(({ ageSeconds }) => ageSeconds >= UNAPPROVED_SECONDS)
      .map(({ name, kind, node, ageSeconds }): Finding => {
        const evidence = [`${name}, for a ${kind} certificate, has been pending for ${ageSeconds} s`];
        if (node) {
          const fix = "Run `labwright repair`, which approves only the requests of the lab's own nodes.";
          return { nodes: [node], problem: "the kubelet waits for a certificate to be approved", evidence, fix };
        }
        const problem = "a kubelet's certificate is asked for, but not by a node of the lab";
        return { problem, evidence, fix: "Find out who sent the request, and deny it.", warning: true };
      });
  },
};

export const operatorDegraded: Cause = {
  id: "operator.degraded",
  area: "kubernetes",
  title: "An operator is unavailable or degraded",
  explanation:
    "It says so itself, and no deeper cause was found. Of several, the one that the others depend on comes first. Its own message is the evidence. During the install, one that is still progressing does not count.",
  hint: "List the cluster operators. Which of the failing ones do the others need?",
  find(seen) {
    const depth = (name: string): number =>
      DEEPEST_FIRST.includes(name) ? DEEPEST_FIRST.indexOf(name) : DEEPEST_FIRST.length;
    const operators = seen.see(seen.cluster.operators, "the operators").all;
    return operators
      .toSorted((one, other) => depth(one.name) - depth(other.name))
      .flatMap(({ name, conditions }): Finding | [] => {
        const bad = conditions.filter(({ type, status }) =>
          ["Available False", "Degraded True"].includes(`${type} ${status}`),
        );
        const isStarting = seen.lab.unfinished && !unmet(conditions, { Progressing: "True", Degraded: "False" });
        if (bad.length === 0 || isStarting) return [];
        return {
          problem: `the operator ${name} is ${bad.some(({ type }) => type === "Available") ? "unavailable" : "degraded"}`,
          evidence: bad.map(describeCondition),
          fix: `Repair what it names: \`labwright kubectl -- describe clusteroperator ${name}\`.`,
          leadsTo: { anywhere: [name] },
        };
      });
  },
};
