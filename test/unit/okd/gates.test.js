import { describe, expect, test } from "vitest";
import { apiOperators, apiVersion } from "../../../engine/distros/okd/gates/operators.js";
import { etcdRevisions } from "../../../engine/distros/okd/gates/revisions.js";

const NOW = Date.parse("2026-01-01T01:00:00Z");
const conditions = (wanted, lastTransitionTime = "2026-01-01T00:00:00Z") =>
  Object.entries(wanted).map(([type, status]) => ({ type, status, lastTransitionTime }));
const SETTLED = { Available: "True", Degraded: "False", Progressing: "False" };

function judging(gate, healthy, faults) {
  describe(gate.id, () => {
    test("passes", () => expect(gate.judge(healthy).status).toBe("pass"));
    test.for(faults)("fails on %s", ([, edit, summary, nodes = []]) => {
      const seen = structuredClone(healthy);
      edit(seen);
      expect(gate.judge(seen)).toMatchObject({ status: "fail", nodes, summary: expect.stringMatching(summary) });
    });
  });
}

const OPERATORS = `authentication dns etcd ingress kube-apiserver kube-controller-manager kube-scheduler machine-config
  network openshift-apiserver console`.split(/\s+/);
const consoleHas = (found) => (seen) => (seen.operators.at(-1).conditions = found);

judging(
  apiOperators,
  {
    operators: OPERATORS.map((name) => ({ name, conditions: conditions(SETTLED) })),
    now: NOW,
    nodeLeases: [{ node: "a", age: 3 }],
    versionLease: 20,
  },
  [
    ["no operators", (seen) => (seen.operators = []), /no operators/],
    ["a missing one", (seen) => seen.operators.shift(), /missing: authentication/],
    ["one with no status", consoleHas([]), /console: Available is not reported/],
    ["one that progresses", consoleHas(conditions({ ...SETTLED, Progressing: "True" })), /Progressing is True/],
    ["one that has only just settled", consoleHas(conditions(SETTLED, "2026-01-01T00:59:55Z")), /less than 20 s/],
    ["a silent kubelet", (seen) => (seen.nodeLeases[0].age = 41), /stale/, ["a"]],
    ["a node with no lease", (seen) => delete seen.nodeLeases[0].age, /stale/, ["a"]],
    ["a silent version operator", (seen) => (seen.versionLease = 138), /stale.*138 s/],
    ["no version operator", (seen) => delete seen.versionLease, /holds no lease/],
  ],
);

judging(
  apiVersion,
  {
    expected: "4.21.0",
    found: {
      metadata: { generation: 2 },
      status: {
        conditions: conditions({ Available: "True", Progressing: "False" }),
        observedGeneration: 2,
        history: [{ state: "Completed", version: "4.21.0" }],
      },
    },
  },
  [
    ["a partial version", ({ found }) => (found.status.history[0].state = "Partial"), /Partial/],
    ["no history", ({ found }) => (found.status.history = []), /not recorded/],
    ["Failing", ({ found }) => found.status.conditions.push(...conditions({ Failing: "True" })), /Failing is True/],
    ["an old generation", ({ found }) => found.metadata.generation++, /stale/],
    ["another version", (seen) => (seen.expected = "4.22.0"), /runs OKD 4\.21\.0/],
  ],
);

const NODES = ["a", "b", "c"];
const message = "2 of 3 members are available, b is unhealthy";
const twoOfThree = ({ rollout }) => rollout.conditions.push({ type: "EtcdMembersDegraded", status: "True", message });

judging(
  etcdRevisions,
  {
    rollout: {
      conditions: conditions({ EtcdMembersAvailable: "True" }),
      latestAvailableRevision: 6,
      nodeStatuses: NODES.map((nodeName) => ({ nodeName, currentRevision: 6, targetRevision: 0 })),
    },
    nodes: NODES.map((node) => ({ node, pod: { revision: "6", ready: true } })),
  },
  [
    ["two of three members", twoOfThree, /2 of 3/, ["b"]],
    ["a node left behind", ({ rollout }) => (rollout.nodeStatuses[2].currentRevision = 5), /latest is 6/, ["c"]],
    ["a rollout", ({ rollout }) => (rollout.nodeStatuses[0].targetRevision = 7), /6 to 7/, ["a"]],
    ["an old pod", ({ nodes }) => (nodes[1].pod.revision = "5"), /no etcd pod of revision 6/, ["b"]],
    ["a pod that is not Ready", ({ nodes }) => (nodes[1].pod.ready = false), /not Ready/, ["b"]],
    ["an empty status", ({ rollout }) => (rollout.nodeStatuses = []), /knows no etcd/, NODES],
  ],
);
