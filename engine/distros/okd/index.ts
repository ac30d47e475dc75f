import type { Distro } from "../distro.js";
import { LabError } from "../../contracts/error.js";
import { layout, etcdctl } from "./node-layout.js";
import { buildIso } from "./build-iso.js";
import { renderConfigFiles, REPOSITORIES } from "./config-files.js";
import { digestOf, hoursOld, parseIdentity } from "./identity.js";
import { install } from "./install.js";
import { optionsOf } from "./options.js";
import { ensureArchives } from "./programs.js";

// Its certificates last a day, and the cluster must be up to renew them some hours before that.
const FRESH_HOURS = 12;

export const distro: Distro = {
  etcd: { etcdctl },
  layout,
  media: {
    user: "core",
    build: buildIso,
    differs: (identity, plan) => parseIdentity(identity).digest !== digestOf(plan),
    isOld: (identity) => hoursOld(parseIdentity(identity)) > FRESH_HOURS,
  },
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
  logins: (_plan, identity) => [{ user: "kubeadmin", password: parseIdentity(identity).password, admin: true }],
  async prepare(plan, context) {
    // Reads every secret.
    renderConfigFiles(plan, "");
    await ensureArchives(plan, context);
  },
  createIdentity() {
    const message = "A cluster of okd gets its identity with its ISO, before there are machines.";
    throw new LabError({
      category: "input",
      code: "okd.no-media",
      message,
      fix: "Give Cluster the `identity` of Machines.",
    });
  },
  install,
  // The operators repair the cluster, and it goes with its machines.
  inspect: () => Promise.resolve([]),
  remove: () => Promise.resolve(),
  images: (plan) =>
    Promise.resolve([
      optionsOf(plan).releaseImage ?? `${plan.registry?.url ?? "quay.io"}/${REPOSITORIES[0]}:${plan.cluster.release}`,
    ]),
};
