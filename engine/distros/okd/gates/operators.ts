import { count, listOf } from "../../../contracts/phrases.js";
import { clusterNodes } from "../../../contracts/plan.js";
import type { Gate } from "../../../gates/gate.js";
import { fail, pass } from "../../../gates/verdicts.js";
import { leaseAges, NODE_LEASES, secondsSince } from "../../../kubernetes/leases.js";
import {
  type ClusterVersion,
  describeCondition,
  listOperators,
  type Operator,
  readVersion,
  unmet,
} from "../operators.js";

/** Every cluster has these, whatever its capabilities. */
const CORE = [
  "authentication",
  "dns",
  "etcd",
  "ingress",
  "kube-apiserver",
  "kube-controller-manager",
  "kube-scheduler",
  "machine-config",
  "network",
  "openshift-apiserver",
];
export const HEALTHY = { Available: "True", Degraded: "False", Progressing: "False" } as const;
// Operators pass through a healthy state between two rollouts.
const HELD_SECONDS = 20;
// A node counts as lost after this long, and the version operator's lease lasts 137 s.
const STALE_SECONDS = { node: 40, versionOperator: 137 };
const LOOK = "`labwright kubectl -- get clusteroperators` shows them all.";

export interface OperatorsObservation {
  operators: Operator[];
  /** By the API server's clock, in milliseconds. */
  now: number;
  /** The age of each lease whose holder keeps the status true. */
  nodeLeases: { node: string; age?: number }[];
  versionLease?: number;
}

export const apiOperators: Gate<OperatorsObservation> = {
  id: "api.operators",
  needs: ["api.ready"],
  cheap: true,

  async observe({ fleet, api }, signal) {
    const [listed, nodes, { version: versionLease }] = await Promise.all([
      listOperators(api, signal),
      leaseAges(api, NODE_LEASES, signal),
      leaseAges(api, "openshift-cluster-version", signal),
    ]);
    const nodeLeases = clusterNodes(fleet.plan).map(({ name }) => ({ node: name, age: nodes[name] }));
    return { ...listed, nodeLeases, versionLease };
  },

  judge({ operators, now, nodeLeases, versionLease }) {
    const missing = CORE.filter((name) => !operators.some((operator) => operator.name === name));
    if (missing.length > 0) {
      const summary =
        operators.length > 0 ? `These operators are missing: ${listOf(missing)}` : "The cluster has no operators";
      return fail([], summary, "Read the log of the pod in openshift-cluster-version, which installs them.");
    }
    const ailing = operators.flatMap(({ name, conditions }) => {
      const problem = unmet(conditions, HEALTHY);
      return problem ? [`${name}: ${problem}`] : [];
    });
    if (ailing.length > 0)
      return fail([], listOf(ailing, "; "), `Start with etcd, kube-apiserver and network. ${LOOK}`);

    // Nothing marks a status that its operator has stopped writing.
    const silent = nodeLeases.filter(({ age = Infinity }) => age > STALE_SECONDS.node).map(({ node }) => node);
    if (silent.length > 0) {
      const summary = `The operators' status may be stale: no kubelet renews the lease of ${listOf(silent)}`;
      return fail(silent, summary, "Bring those kubelets back. `labwright doctor` says why they are silent.");
    }
    if ((versionLease ?? Infinity) > STALE_SECONDS.versionOperator) {
      const lease = versionLease === undefined ? "holds no lease" : `last renewed its lease ${versionLease} s ago`;
      return fail(
        [],
        `The operators' status is stale: the version operator ${lease}`,
        "Look at the pod in openshift-cluster-version.",
      );
    }
    const fresh = operators.filter(({ conditions }) =>
      conditions.some(
        ({ type, lastTransitionTime }) =>
          type in HEALTHY && (secondsSince(lastTransitionTime, now) ?? 0) < HELD_SECONDS,
      ),
    );
    if (fresh.length === 0) return pass(`${count(operators.length, "operator")} available, settled and not degraded`);
    const summary = `Healthy for less than ${HELD_SECONDS} s: ${listOf(fresh.map(({ name }) => name))}`;
    return fail([], summary, "Wait for them to settle: `labwright check --timeout 2m`.");
  },
};

export const apiVersion: Gate<{ expected?: string; found: ClusterVersion }> = {
  id: "api.version",
  needs: [],
  cheap: true,

  observe: async ({ fleet, api }, signal) => ({
    expected: fleet.plan.cluster.release,
    found: await readVersion(api, signal),
  }),

  judge({ expected, found: { metadata, status } }) {
    const [newest] = status.history;
    const failing = status.conditions.find(({ type, status }) => type === "Failing" && status === "True");
    const problem =
      (failing && describeCondition(failing)) ??
      unmet(status.conditions, { Progressing: "False", Available: "True" }) ??
      (newest?.state === "Completed" ? undefined : `its newest version is ${newest?.state ?? "not recorded"}`) ??
      (status.observedGeneration < metadata.generation
        ? "its status is stale, from before its last change"
        : undefined);
    if (problem)
      return fail([], `The ClusterVersion is not complete: ${problem}`, `See which operator it waits for. ${LOOK}`);
    if (newest?.version === expected) return pass(`OKD ${expected} is completely installed`);
    const fix = `If the cluster was upgraded, set cluster.version to ${newest?.version}. Else run \`labwright recreate\`.`;
    return { ...fail([], `The cluster runs OKD ${newest?.version}, expected ${expected}`, fix), final: true };
  },
};
