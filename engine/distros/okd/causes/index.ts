import type { CauseSet } from "../../../doctor/cause.js";
import { inKubeletLog } from "../../../doctor/causes/static-pods.js";
import { operatorDegraded, pendingRequests } from "./cluster.js";
import { installerCauses } from "./installer.js";
import * as records from "./records.js";
import { inRollout } from "./rollout.js";

export const causes: CauseSet = {
  own: {
    "leftovers.cluster": [pendingRequests],
    "network.range-overlap": [records.missing, records.wildcard, records.addressTaken],
    "registry.missing-image": installerCauses,
    "pod.crash-loop": [operatorDegraded],
  },
  // OVN needs neither kernel setting, and turns forwarding off for the node as a whole.
  lacks: [
    ...["docker", "registry", "kernel.forwarding-off", "kernel.bridge-filter-off"],
    ...["network.plugin-missing", "network.checksum-offload"],
  ],
  changes: {
    "kubelet.static-pod-stuck": {
      note: "On OpenShift that leaves 2 of 3 etcd members, and the operator's message names other nodes first. There it also shows as a revision that was written over three minutes ago and has no running pod.",
      find: (seen) => seen.nodes.flatMap((node) => inRollout(seen, node) ?? inKubeletLog(node) ?? []),
    },
  },
  // The operators report on everything.
  alwaysFollow: [
    "operator.degraded",
    "api.operators",
    "api.version",
    "api.revisions",
    "etcd.revisions",
    "ingress.controller",
  ],
  slowInstall: {
    hopeless: {
      install: ["kubelet.static-pod-stuck", "etcd.no-space"],
      gates: [
        "certificates.pending-requests",
        "records.missing",
        "kubelet.stopped",
        "network.port-blocked",
        "network.overlay-blocked",
      ],
    },
    passing: [
      ...["cluster.not-installed", "node.not-ready", "controllers.not-working", "certificates.pending-requests"],
      ...["etcd.stopped", "api.stopped", "controllers.stopped", "scheduler.stopped", "kubelet.stopped"],
      // The ISO's own services hold ports, and the first node's etcd is for a time in no cluster with the others.
      ...["network.port-in-use", "leftovers.cluster", "certificates.stale-ca", "etcd.stale-member"],
    ],
  },
};
