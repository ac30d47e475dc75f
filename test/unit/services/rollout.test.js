import { expect, test } from "vitest";
import { workload } from "../../../engine/services/parts.js";
import { awaitRollouts } from "../../../engine/services/rollout.js";

const NOW = Date.parse("2026-01-01T00:01:00Z");
const PLAN = { nodes: [], gates: { timeoutSeconds: 0, hardTimeout: true } };
const metadata = { name: "service", creationTimestamp: "2026-01-01T00:00:00Z" };

function pod(name, { deletionTimestamp, waiting } = {}) {
  const container = { ready: !waiting, restartCount: 0, state: { waiting }, lastState: {} };
  const conditions = [{ type: "Ready", status: waiting ? "False" : "True" }];
  return {
    metadata: { ...metadata, name, deletionTimestamp },
    spec: { nodeName: "lab-2" },
    status: { phase: "Running", conditions, containerStatuses: [container] },
  };
}

function look(kind, generation, status, pods = []) {
  const api = {
    get: async (path, schema) => schema.parse({ metadata: { ...metadata, generation }, status: await status }),
    list: async (path, schema) => ({ items: pods.map((one) => schema.parse(one)), now: NOW }),
  };
  const objects = [workload(kind, "service", { image: "image" }, { container: {} })];
  return awaitRollouts(objects, PLAN, api, { signal: new AbortController().signal, emit() {} });
}

const DONE = { observedGeneration: 2, replicas: 1, updatedReplicas: 1 };
const daemons = (updated) => ({ observedGeneration: 2, currentNumberScheduled: 3, updatedNumberScheduled: updated });

test.for([
  ["a new workload", "Deployment", 1, {}],
  ["a Deployment whose pod is replaced", "Deployment", 2, DONE, [pod("new")]],
  ["a DaemonSet whose pods are replaced", "DaemonSet", 2, daemons(3)],
  ["a pod on a node that is down", "Deployment", 2, DONE, [pod("old", { deletionTimestamp: "2026-01-01T00:00:10Z" })]],
])("nothing waits for %s", async ([, ...state]) => {
  await expect(look(...state)).resolves.toBeUndefined();
});

const CRASHING = [pod("old"), pod("new", { waiting: { reason: "CrashLoopBackOff" } })];
const LEAVING = [pod("old", { deletionTimestamp: "2026-01-01T00:01:02Z" })];

test.for([
  ["the controller has not seen it", / in 0 s$/, "Deployment", 3, DONE],
  ["a node has the earlier pod", / in 0 s$/, "DaemonSet", 2, daemons(2)],
  ["the earlier pod is leaving", /: old on lab-2 does not end$/, "Deployment", 2, DONE, LEAVING],
  ["the new pod crashes", /: new on lab-2 is not ready \(Crash/, "Deployment", 2, { ...DONE, replicas: 2 }, CRASHING],
])("a change is not done while %s", async ([, message, ...state]) => {
  await expect(look(...state)).rejects.toThrow(message);
});

test("a change that cannot be seen is not done", async () => {
  await expect(look("Deployment", 2, Promise.reject(new Error("HTTP 500")))).rejects.toThrow(/: HTTP 500$/);
});
