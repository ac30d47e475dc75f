import type { Cause, CauseSet } from "../../../doctor/cause.js";
import * as hosts from "./hosts.js";

/** The install finds it by itself. */
const sourceUnreachable: Cause = {
  area: "installer",
  id: "sources.unreachable",
  title: "A node cannot fetch a package source or an image",
  explanation:
    "OKD 3.11 comes from archives that nobody promises to keep. Before the first playbook, each node asks for every URL that it needs, and pulls its images. Each can be moved: `cluster.sources`, `mirrors.os` and `registry`.",
  hint: "Can each node fetch what the install needs?",
};

export const causes: CauseSet = {
  own: {
    "kernel.swap": [hosts.selinux],
    "names.wrong-address": [hosts.networkManager, hosts.wildcardSearch],
    "network.range-overlap": [hosts.defaultRoute],
    "registry.missing-image": [hosts.ansibleVersion, sourceUnreachable],
    "ingress.not-scheduled": [hosts.noInfraNode],
  },
  lacks: ["registry"],
  changes: {
    "names.wrong-address": {
      onlyWarns: false,
      note: "OKD 3.11's API looks for etcd by name, and its install ends in `Control plane pods didn't come up`.",
    },
    "controllers.not-working": { note: "OKD 3.11 shows it as a timeout in the wait for the sync DaemonSet." },
  },
  product: "OKD",
  advice: { renewCertificates: "the playbook redeploy-certificates.yml" },
  startsNodesInTurn: true,
  slowInstall: {
    hopeless: {
      install: [
        ...[
          "controllers.not-working",
          "ingress.no-infra-node",
          "names.wrong-address",
          "disk.read-only",
          "etcd.no-space",
        ],
        ...["network.port-blocked", "network.overlay-blocked", "network.mtu", "network.source-nat"],
      ],
      gates: ["kubelet.stopped", "kernel.forwarding-off"],
    },
    passing: ["cluster.not-installed", "node.not-ready", "network.plugin-missing", "kubelet.stopped"],
  },
};
