import type { Finding } from "../../../doctor/cause.js";
import { RECREATED, RESTART_KUBELET } from "../../../doctor/causes/static-pods.js";
import type { SeenEvidence, SeenNode } from "../../../doctor/evidence/seen.js";
import { isRefusal } from "../../../kubernetes/observation.js";
import { unhealthyMembers } from "../operators.js";

// etcd's 30 s of grace and another 150 s, as upstream's own check allows. Until then it is a rollout in progress.
const START_SECONDS = 180;

export function inRollout(seen: SeenEvidence, node: SeenNode): Finding | undefined {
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
    fix: RESTART_KUBELET,
  };
}
