import type { Cause, Finding } from "../cause.js";
import type { SeenNode } from "../evidence/seen.js";
import { NO_CLUSTER } from "./effects.js";

export const RECREATED =
  /Pod was deleted and then recreated, skipping status update.* pod="([^"]+)".* podUID="?([\w-]+)/;
export const RESTART_KUBELET =
  "Restart the kubelet on NODES. The bug is Kubernetes issue 107733, repaired in later patch releases.";

export const staticPodStuck: Cause = {
  id: "kubelet.static-pod-stuck",
  area: "services",
  title: "A kubelet never starts a replaced static pod",
  explanation:
    "Kubelets of 1.22 and 1.23, and now and then later ones, can kill the old pod of a replaced manifest and never start the new one, while the API still shows the old containers. It is no fault of etcd, the disk or the network. It shows in the kubelet's log.",
  hint: "The manifest is there. Is there a sandbox for it? What did kubelet log when the file changed?",
  leadsTo: { here: ["etcd.stopped", "api.stopped"], anywhere: [...(NO_CLUSTER.anywhere ?? []), "pod.crash-loop"] },
  find: (seen) => seen.nodes.flatMap((node) => inKubeletLog(node) ?? []),
};

export function inKubeletLog(node: SeenNode): Finding | undefined {
  if (node.lines("staticPods").length === 0) return undefined;
  const line = node.lines("log kubelet").findLast((line) => RECREATED.test(line.slice(0, 2000)));
  const [, pod, uid] = RECREATED.exec(line ?? "") ?? [];
  if (!line || !uid || node.said("sandboxes").includes(uid)) return undefined;
  const evidence = [`${node.name}: ${line}`, `${node.name} has no sandbox for ${uid}`];
  return {
    nodes: [node.name],
    problem: `the kubelet never started the new static pod ${pod}`,
    evidence,
    fix: RESTART_KUBELET,
  };
}
