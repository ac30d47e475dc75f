import { expect, test, vi } from "vitest";
import { workload } from "../../../engine/services/parts.js";
import { awaitRollouts } from "../../../engine/services/rollout.js";

const NOW = Date.parse("2026-01-01T00:01:00Z");
const NO_WAIT = { timeoutSeconds: 0, hardTimeout: true };
const metadata = { name: "service", creationTimestamp: "2026-01-01T00:00:00Z" };
const OWNED = { namespace: "kube-system", labels: { "k8s-app": "service" }, ownerReferences: [{ kind: "ReplicaSet" }] };

function pod(name, { deletionTimestamp, waiting } = {}) {
  const container = { ready: !waiting, restartCount: 0, state: { waiting }, lastState: {} };
  const conditions = [{ type: "Ready", status: waiting ? "False" : "True" }];
  return {
    metadata: { ...metadata, ...OWNED, name, deletionTimestamp },
    spec: { nodeName: "lab-2" },
    status: { phase: "Running", conditions, containerStatuses: [container] },
  };
}

function look(kind, generation, status, pods = [], { events = [], gates = NO_WAIT, remove } = {}) {
  const api = {
    get: async (path, schema) => schema.parse({ metadata: { ...metadata, generation }, status: await status }),
    list: async (path, schema) => ({
      items: (path.includes("/events") ? events : pods).map((one) => schema.parse(one)),
      now: NOW,
    }),
    delete: remove,
  };
  const plan = { nodes: [{ name: "lab-2" }], cluster: { kind: "rke" }, gates };
  const host = { name: "lab-2", run: async () => ({ exitCode: 0, stdout: "1024 4096\n" }) };
  const fleet = { plan, hosts: { get: () => host } };
  const objects = [workload(kind, "service", { image: "image" }, { container: {} })];
  return awaitRollouts(objects, { fleet, api }, { signal: new AbortController().signal, emit() {} });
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

const UNFINISHED = { ...DONE, replicas: 2 };
const PULLING = [pod("old"), pod("new", { waiting: { reason: "ContainerCreating" } })];
const LACKING = 'Failed to pull image "image": manifest unknown';
const event = (reason, message, at = NOW) => ({
  involvedObject: { name: "new" },
  reason,
  message,
  lastTimestamp: new Date(at).toISOString(),
});

test("a pull that gets no further runs out of time", async () => {
  const scene = { events: [event("Pulling", 'Pulling image "image"')], gates: { timeoutSeconds: 0.2 } };
  await expect(look("Deployment", 2, UNFINISHED, PULLING, scene)).rejects.toThrow(/made no progress.*new on lab-2/);
});

test("an image that the registry does not have ends the wait", async () => {
  const scene = { events: [event("Failed", LACKING)], gates: { timeoutSeconds: 3600 } };
  await expect(look("Deployment", 2, UNFINISHED, PULLING, scene)).rejects.toThrow(
    /cannot finish: lab-2 cannot pull image \(the registry does not have it\)$/,
  );
});

test("a pull that failed before this command is tried again", async () => {
  const status = { ...UNFINISHED };
  const remove = vi.fn(async () => Object.assign(status, DONE));
  const scene = { events: [event("Failed", LACKING, NOW - 86_400_000)], gates: { timeoutSeconds: 3600 }, remove };
  await look("Deployment", 2, status, PULLING, scene);
  expect(remove.mock.calls).toEqual([["/api/v1/namespaces/kube-system/pods/new"]]);
});
