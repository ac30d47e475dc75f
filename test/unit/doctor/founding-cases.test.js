// Cases B, C and D cannot be made on the rig. Each is a healthy lab's evidence, with the facts of its report put in.
import { expect, test } from "vitest";
import { judge, failGate, recording } from "./recording.js";

const [OLD_UID, NEW_UID] = ["0d1f6a52-6c1e-4f0b-9f55-0a8c1d7e3b11", "7be0c9d4-41aa-4c57-8d0e-5f2b9e6a4c22"];

function caseB(evidence, sandboxes) {
  Object.assign(evidence.nodes["ill-2"].said, {
    staticPods: "etcd-pod.yaml\nkube-apiserver-pod.yaml",
    sandboxes: sandboxes.map((uid) => `UID: ${uid}`).join("\n"),
    "log kubelet": [
      'I0127 20:13:36.101 kubelet.go:2092] "SyncLoop REMOVE" source="file" pods=[openshift-etcd/etcd-master-1]',
      'I0127 20:13:36.102 kubelet.go:2082] "SyncLoop ADD" source="file" pods=[openshift-etcd/etcd-master-1]',
      `I0127 20:13:36.210 status_manager.go:614] "Pod was deleted and then recreated, skipping status update" pod="openshift-etcd/etcd-master-1" oldPodUID=${OLD_UID} podUID=${NEW_UID}`,
      `I0127 20:13:37.004 kuberuntime_container.go:723] "Killing container with a grace period" pod="openshift-etcd/etcd-master-1" podUID=${OLD_UID} gracePeriod=1`,
    ].join("\n"),
  });
}

test("B: the kubelet of the second master, and not the crash loop that the operator names first", () => {
  const evidence = recording((evidence) => {
    caseB(evidence, [OLD_UID]);
    evidence.etcd[1].view = { error: "connection refused" };
    const monitor = { namespace: "openshift-etcd", name: "etcd-master-0", node: "ill-1", labels: { app: "etcd" } };
    evidence.cluster.pods.push({ ...monitor, ready: false, reason: "CrashLoopBackOff", restarts: 7, exitCode: 1 });
    failGate(evidence, "etcd.members", ["ill-2"], "2 of 3 members are available");
  });
  const { causes } = judge(evidence);
  expect(causes).toMatchObject([{ id: "kubelet.static-pod-stuck", nodes: ["ill-2"] }]);
  expect(causes[0].consequences.map(({ id }) => id)).toEqual(["etcd.no-quorum", "pod.crash-loop", "etcd.members"]);
});

test("B's log lines alone are no fault, once the new pod has a sandbox", () => {
  expect(judge(recording((evidence) => caseB(evidence, [NEW_UID]))).causes).toEqual([]);
});

test.for([
  ["with the CPU's flags", (cpu) => cpu.replace(" sse4_2", ""), "sse4_2"],
  ["from the log alone, as in the report", (cpu) => cpu, "an instruction"],
])("C: the CPU under the ingress controllers, %s", ([, editCpu, words]) => {
  const nodes = ["ill-1", "ill-2"];
  const evidence = recording((evidence) => {
    for (const node of nodes) {
      evidence.nodes[node].said.cpu = editCpu(evidence.nodes[node].said.cpu);
      const log = [
        "unexpected error obtaining NGINX version: signal: illegal instruction (core dumped)",
        "healthcheck error: dial unix /tmp/nginx-status-server.sock: connect: no such file or directory",
      ].join("\n");
      const pod = evidence.cluster.pods.find((pod) => pod.node === node && pod.labels.app === "traefik");
      Object.assign(pod, { ready: false, reason: "CrashLoopBackOff", restarts: 439, exitCode: 1, log });
    }
    failGate(evidence, "ingress.response", nodes);
  });
  const { causes } = judge(evidence);
  expect(causes).toMatchObject([{ id: "cpu.missing-flags", nodes, summary: expect.stringContaining(words) }]);
  expect(causes[0].consequences.map(({ id }) => id)).toEqual(["pod.crash-loop", "ingress.response"]);
});

test("D: the master's controllers, and not the labels", () => {
  const sync = { kind: "DaemonSet", namespace: "openshift-node", name: "sync", labels: {}, nodeSelector: {} };
  const caseD = (status) =>
    recording((evidence) => {
      for (const node of evidence.lab.nodes.slice(1)) node.roles = ["worker"];
      evidence.cluster.workloads.push({ ...sync, wanted: 0, generation: 1, ...status });
    });
  expect(judge(caseD({ ageSeconds: 1233 })).causes).toMatchObject([
    { id: "controllers.not-working", nodes: ["ill-1"] },
  ]);
  expect(judge(caseD({ ageSeconds: 1233, observedGeneration: 1 })).causes).toEqual([]);
  expect(judge(caseD({ ageSeconds: 2 })).causes).toEqual([]);
});
