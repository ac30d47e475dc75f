import type { Part } from "../../contracts/node-layout.js";
import { nodesIn } from "../../contracts/plan.js";
import type { Cause, Effects, Finding } from "../cause.js";
import type { SeenEvidence } from "../evidence/seen.js";
import { ANY_POD, NO_API_SERVER, NO_CLUSTER, NO_ETCD_MEMBER, NO_KUBELET, NO_POD_NETWORK, together } from "./effects.js";

const STATES: Record<string, string> = { paused: "is frozen", missing: "does not exist" };
const CRASHES = { restarts: 3, withinMilliseconds: 30_000 };

const PARTS: Record<Part, { noun: string; without: string; hint: string; leadsTo: Effects }> = {
  etcd: {
    noun: "An etcd member",
    without: "The cluster works while most members run, and stops with the next one.",
    hint: "Ask each etcd member for its health.",
    leadsTo: NO_ETCD_MEMBER,
  },
  api: {
    noun: "An API server",
    without: "The node's own kubelet and controllers use no other, so the node turns NotReady.",
    hint: "Ask each control-plane node's API server for /readyz.",
    leadsTo: together(NO_API_SERVER, { anywhere: NO_POD_NETWORK.anywhere }),
  },
  "api-proxy": {
    noun: "A worker's proxy to the API",
    without: "A node without a control plane reaches the API only through it, and turns NotReady.",
    hint: "How does a worker's kubelet reach the API?",
    leadsTo: NO_KUBELET,
  },
  controllers: {
    noun: "A controller manager",
    without: "Another takes over. With none left, the API accepts changes and nothing acts on them.",
    hint: "The API takes your changes. Who should act on them?",
    leadsTo: {
      anywhere: [
        "controllers.not-working",
        "dns.service",
        "ingress.response",
        "network.probe",
        "api.tokens",
        ...ANY_POD,
      ],
    },
  },
  scheduler: {
    noun: "A scheduler",
    without: "Another takes over. With none left, new pods stay Pending, with no event.",
    hint: "Who gives a new pod its node?",
    leadsTo: { anywhere: ["dns.service", "ingress.not-scheduled", ...ANY_POD] },
  },
  kubelet: {
    noun: "A kubelet",
    without: "Its pods run on, but none starts, and the node turns NotReady after 40 seconds.",
    hint: "Look at the nodes' leases. Who renews them?",
    leadsTo: NO_KUBELET,
  },
  "kube-proxy": {
    noun: "A kube-proxy",
    without: "The node's rules for Services go stale, so its pods miss new Services and moved pods, DNS among them.",
    hint: "Pods reach each other by address. What turns a Service's address into a pod's?",
    leadsTo: { here: ["pod.crash-loop"], anywhere: ["dns.service", "ingress.response", ...ANY_POD] },
  },
};

export const stoppedServices: Cause[] = Object.entries(PARTS).map(([part, { noun, without, hint, leadsTo }]) => ({
  id: `${part}.stopped`,
  area: "services",
  title: `${noun} is stopped`,
  explanation: `It is stopped, frozen or gone. ${without}`,
  hint,
  proof: part === "api-proxy" ? "recording" : undefined,
  hopelessIn: "gates",
  leadsTo,
  find: (seen, { startsNodesInTurn }) =>
    seen.nodes.flatMap((node) =>
      node.services.flatMap(({ name, state = "missing", ...service }): Finding[] => {
        if (service.part !== part || ["running", "restarting"].includes(state)) return [];
        if (state === "missing" && !(startsNodesInTurn ? seen.lab.installed : isInstalled(seen))) return [];
        const finding = {
          nodes: [node.name],
          problem: `${name} ${STATES[state] ?? "is stopped"}`,
          evidence: [
            `${node.name}: ${name} is ${state}${state === "exited" ? `, with exit code ${service.exitCode}` : ""}`,
          ],
          fix:
            state === "missing"
              ? "Run `labwright up`, or the installer."
              : `Start it on NODES: \`labwright repair\` does.`,
        };
        return [takesClusterDown(seen, service.part) ? { ...finding, leadsTo: NO_CLUSTER } : finding];
      }),
    ),
}));

export const crashing: Cause = {
  id: "service.crashing",
  area: "services",
  title: "A service keeps crashing",
  explanation: "It is restarted again and again, and no deeper cause was found. The end of its log is the evidence.",
  hint: "Which container on which node has only just started?",
  find: ({ nodes }, { advice }) =>
    nodes.flatMap((node) =>
      node.services
        .filter(({ state, restarts = 0, startedAt = 0 }) => {
          return (
            state === "restarting" ||
            (state === "running" && restarts >= CRASHES.restarts && node.now - startedAt < CRASHES.withinMilliseconds)
          );
        })
        .map(({ name, part, restarts }) => ({
          nodes: [node.name],
          problem: `${name} keeps crashing`,
          evidence: [`${node.name}: ${name} was restarted ${restarts} times`, ...node.quote(`log ${name}`, /./, 3)],
          fix: `Repair what its log names. ${advice?.readLog?.(name) ?? "`labwright bundle` saves more of it"}.`,
          leadsTo: PARTS[part].leadsTo,
        })),
    ),
};

export const notInstalled: Cause = {
  id: "cluster.not-installed",
  area: "services",
  title: "The cluster is not installed",
  explanation: "The nodes have no kubelet yet, and nothing was found that would keep an installer from working.",
  hint: "Has the installer run to its end?",
  leadsTo: NO_CLUSTER,
  find(seen) {
    const lacking = seen.nodes.flatMap(({ name, services }) => {
      const missing = services.filter(({ state }) => state === undefined).map((service) => service.name);
      return missing.length > 0 ? [`${name} lacks ${missing.join(", ")}`] : [];
    });
    if (isInstalled(seen) || lacking.length === 0 || nodesIn(seen.lab, "etcd").length === 0) return [];
    return [
      {
        problem: "the cluster is not installed",
        evidence: lacking,
        fix: "Run `labwright up`, or the installer.",
      },
    ];
  },
};

export const unfinished: Cause = {
  id: "cluster.unfinished",
  area: "services",
  title: "The install has not finished",
  explanation:
    "It is under way, or has failed or been interrupted, and nothing was found that would keep it from going on.",
  hint: "Has the installer run to its end?",
  leadsTo: together(NO_CLUSTER, { anywhere: ["api", "dns"] }),
  find: ({ lab }) =>
    lab.unfinished
      ? [
          {
            problem: "the install has not finished",
            fix: "Run `labwright up`, which carries on where it stopped.",
          },
        ]
      : [],
};

function takesClusterDown({ lab, nodes }: SeenEvidence, part: Part): boolean {
  const running = nodes.filter(({ services }) => services.some((own) => own.part === part && own.state === "running"));
  if (part === "etcd") return running.length <= nodesIn(lab, "etcd").length / 2;
  return part === "api" && running.length === 0;
}

/** Kubelets come last. */
function isInstalled({ lab, nodes }: SeenEvidence): boolean {
  return lab.installed || nodes.some(({ services }) => services.some(({ part, state }) => part === "kubelet" && state));
}
