import { unhealthyMembers } from "../../distros/okd/operators.js";
import { isRefusal } from "../../kubernetes/observation.js";
import type { Cause, Finding } from "../cause.js";
import type { SeenNode, SeenEvidence } from "../evidence/seen.js";
import { NO_CLUSTER } from "./effects.js";

const RECREATED = /Pod was deleted and then recreated, skipping status update.* pod="([^"]+)".* podUID="?([\w-]+)/;
// etcd's 30 s of grace and another 150 s, as upstream's own check allows. Until then it is a rollout in progress.
const START_SECONDS = 180;
const FIX = "Restart the kubelet on NODES. The bug is Kubernetes issue 107733, repaired in later patch releases.";

export const staticPodStuck: Cause = {
  id: "kubelet.static-pod-stuck",
  area: "services",
  title: "A kubelet never starts a replaced static pod",
  explanation:
    "Kubelets of 1.22 and 1.23, and now and then later ones, can kill the old pod of a replaced manifest and never start the new one, while the API still shows the old containers. On OpenShift that leaves 2 of 3 etcd members, and the operator's message names other nodes first. It is no fault of etcd, the disk or the network. It shows in the kubelet's log, or as a revision that was written over three minutes ago and has no running pod.",
  hint: "The manifest is there. Is there a sandbox for it? What did kubelet log when the file changed?",
  proof: "fault",
  leadsTo: { here: ["etcd.stopped", "api.stopped"], anywhere: [...(NO_CLUSTER.anywhere ?? []), "pod.crash-loop"] },
  find: (seen) => seen.nodes.flatMap((node) => inRollout(seen, node) ?? inKubeletLog(node) ?? []),
};

function inKubeletLog(node: SeenNode): Finding | undefined {
  if (node.lines("staticPods").length === 0) return undefined;
  const line = node.lines("log kubelet").findLast((line) => RECREATED.test(line.slice(0, 2000)));
  const [, pod, uid] = RECREATED.exec(line ?? "") ?? [];
  if (!line || !uid || node.said("sandboxes").includes(uid)) return undefined;
  const evidence = [`${node.name}: ${line}`, `${node.name} has no sandbox for ${uid}`];
  return { nodes: [node.name], problem: `the kubelet never started the new static pod ${pod}`, evidence, fix: FIX };
}

function inRollout(seen: SeenEvidence, node: SeenNode): Finding | undefined {
  const { name } = node;
  const cluster = seen.clusterIfSeen;
  if (!cluster?.operators || !("etcd" in cluster.operators)) return undefined;
  const { etcd, installers } = cluster.operators;
  const { currentRevision = 0, targetRevision: target = 0 } =
    etcd.nodeStatuses.find(({ nodeName }) => nodeName === name) ?? {};
  const written = installers.filter((installer) => installer.node === name && installer.revision === target);
  const seconds = Math.min(...written.map(({ ageSeconds }) => ageSeconds));
  const pod = cluster.pods.find((pod) => pod.namespace === "openshift-etcd" && pod.name === `etcd-${name}`);
  const hasStarted = pod?.labels.revision === String(target) && (pod.started || pod.restarts > 0);
  const isSilent = seen.etcd.some((member) => member.node === name && isRefusal(member.view));
  const isDown = isSilent || unhealthyMembers(etcd).includes(name);
  // A kubelet that is down starts nothing, which is a cause of its own.
  const kubeletRuns = node.services.some(({ part, state }) => part === "kubelet" && state === "running");
  if (target <= currentRevision || written.length === 0 || seconds < START_SECONDS) return undefined;
  if (hasStarted || !isDown || !kubeletRuns) return undefined;
  const evidence = [
    `${name}: revision ${target} of etcd's manifest was written ${seconds} s ago, and the node is still at ${currentRevision}`,
    pod ? `The pod ${pod.name} is of revision ${pod.labels.revision}` : `There is no pod etcd-${name}`,
    ...etcd.conditions.flatMap(({ type, message }) => (type === "EtcdMembersDegraded" && message ? [message] : [])),
    ...node.quote("log kubelet", RECREATED, 1),
  ];
  return {
    nodes: [name],
    problem: `the kubelet never started the new static pod openshift-etcd/etcd-${name}`,
    evidence,
    fix: FIX,
  };
}
