// Only Rancher's gates see these, so each is read from its gate.
import type { Cause, CauseSet, Finding } from "../doctor/cause.js";
import type { SeenEvidence } from "../doctor/evidence/seen.js";

const told = { area: "kubernetes", fromGate: true } as const satisfies Partial<Cause>;

const nameUnresolved: Cause = {
  ...told,
  id: "rancher.name-unresolved",
  title: "Rancher's name does not resolve",
  explanation:
    "Rancher is served by name, and its agents call it by that name from inside pods. An entry in the workstation's hosts file makes the browser work and nothing else. Names under sslip.io need public DNS, and many routers drop an answer with a private address.",
  hint: "Look Rancher's name up from a pod, and from your own machine.",
  leadsTo: { anywhere: ["dns.rancher-pods", "dns.rancher-workstation"] },
  find: (seen) => [
    ...fromGate(seen, "dns.rancher-pods", "pods cannot resolve Rancher's name", /resolve/),
    ...fromGate(seen, "dns.rancher-workstation", "this machine cannot resolve Rancher's name"),
  ],
};

const down: Cause = {
  ...told,
  id: "rancher.down",
  title: "Rancher does not answer",
  explanation:
    "Its Deployment has no ready pod, its container is stopped, or it lacks its certificate. The ingress controller then answers 404 or 503 in its place, or with a certificate of its own.",
  hint: "Ingress works. What is behind Rancher's Ingress?",
  leadsTo: { anywhere: ["ingress.rancher"] },
  find: (seen) =>
    fromGate(seen, "ingress.rancher", "Rancher does not answer").map((finding) => {
      const deployment = seen.clusterIfSeen?.workloads.find(
        ({ namespace, name }) => namespace === "cattle-system" && name === "rancher",
      );
      if (deployment?.wanted !== 0) return finding;
      const fix = "Run `labwright kubectl -- -n cattle-system scale deployment rancher --replicas 1`.";
      return {
        ...finding,
        evidence: [...(finding.evidence ?? []), "The Deployment cattle-system/rancher wants 0 pods"],
        fix,
      };
    }),
};

const loginRefused: Cause = {
  ...told,
  id: "rancher.login-refused",
  title: "Rancher refuses the lab's password",
  explanation:
    "The lab's password counts only at Rancher's first start. Once it is changed there, `rancher.password` must follow.",
  hint: "Has someone changed the password of admin?",
  leadsTo: { anywhere: ["api.rancher-login"] },
  find: (seen) => fromGate(seen, "api.rancher-login", "Rancher refuses the lab's password", /refuses the password/),
};

const agentAway: Cause = {
  ...told,
  id: "rancher.agent-away",
  title: "The cluster's agent is not connected to Rancher",
  explanation:
    "Rancher answers the nodes, and does not call the cluster active. The agent's pod does not run, cannot resolve or reach Rancher, or does not trust its certificate.",
  hint: "What in the cluster talks to Rancher? Read its log.",
  leadsTo: { anywhere: ["api.registration"] },
  find: (seen) =>
    fromGate(seen, "api.registration", "the cluster's agent is not connected to Rancher", /expected active/),
};

export const causes: CauseSet = { own: { "cluster.unfinished": [nameUnresolved, down, loginRefused, agentAway] } };

function fromGate(seen: SeenEvidence, id: string, problem: string, pattern = /./): Finding[] {
  const gate = seen.failedGate(id);
  return gate && pattern.test(gate.summary)
    ? [{ nodes: gate.nodes, problem, evidence: [gate.summary], fix: gate.fix ?? "" }]
    : [];
}
