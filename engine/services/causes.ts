import type { Cause, CauseSet, Finding } from "../doctor/cause.js";

const SERVICES = [
  { gate: "storage.volume", name: /local-path-provisioner/, noun: "local-path-provisioner" },
  { gate: "metrics.nodes", name: /metrics-server/, noun: "metrics-server" },
  { gate: "network.policy", name: /kube-router|canal|calico-node|cilium|weave/, noun: "kube-router" },
  { gate: "network.load-balancer", name: /^load-balancer$|^svclb-/, noun: "load-balancer" },
];
const FIX = "Run `labwright up`, which puts it back.";

const missing: Cause = {
  id: "services.missing",
  area: "kubernetes",
  title: "One of the lab's services has no pods",
  explanation:
    "The gate of storage, metrics, NetworkPolicy or LoadBalancer fails, and the Deployment or DaemonSet behind it is deleted, scaled to zero or fits no node.",
  hint: "Who does that job in this cluster? Look in kube-system.",
  find: (seen) =>
    SERVICES.flatMap(({ gate, name, noun }): Finding[] => {
      const failed = seen.failedGate(gate);
      const found = failed && seen.cluster.workloads.filter((workload) => name.test(workload.name));
      if (!found || found.some(({ wanted }) => wanted > 0)) return [];
      const [one] = found;
      const problem = one
        ? `the ${one.kind} ${one.namespace}/${one.name} wants no pods`
        : `the service ${noun} is not deployed in kube-system`;
      return [
        {
          problem,
          evidence: [failed.summary],
          fix: FIX,
          leadsTo: { anywhere: [gate, ...(noun === "metrics-server" ? ["api.aggregated"] : [])] },
        },
      ];
    }),
};

const noDefaultClass: Cause = {
  id: "storage.no-default-class",
  area: "kubernetes",
  title: "No storage class is the default",
  explanation: "A claim that names no class stays Pending. The class is deleted, or has lost its annotation.",
  hint: "Which class does a claim get that names none?",
  leadsTo: { anywhere: ["storage.volume"] },
  find: (seen) =>
    seen.failedGate("storage.volume")?.summary.includes("no default storage class")
      ? [{ problem: "no StorageClass is the default, as local-path should be", fix: FIX }]
      : [],
};

export const causes: CauseSet = { own: { "ingress.not-scheduled": [missing, noDefaultClass] } };
