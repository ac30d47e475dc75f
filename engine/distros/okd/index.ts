import { refusal } from "../../contracts/error.js";
import type { Distro } from "../distro.js";
import { buildIso } from "./build-iso.js";
import { renderConfigFiles, REPOSITORIES } from "./config-files.js";
import { doctor, observeSite } from "./evidence.js";
import { gates } from "./gates/index.js";
import { digestOf, hoursOld, parseIdentity } from "./identity.js";
import { install } from "./install.js";
import { etcdctl, layout } from "./node-layout.js";
import { optionsOf } from "./options.js";
import { ensureArchives } from "./programs.js";

// Its certificates last a day, and the cluster must be up to renew them some hours before that.
const FRESH_HOURS = 12;

export const distro: Distro = {
  install: {
    async prepare(plan, context) {
      // Reads every secret.
      renderConfigFiles(plan, "");
      await ensureArchives(plan, context);
    },
    createIdentity() {
      const message = "A cluster of okd gets its identity with its ISO, before there are machines.";
      throw refusal("okd.no-media", message, "Give Cluster the `identity` of Machines.");
    },
    run: install,
    // The operators repair the cluster, and it goes with its machines.
    inspect: () => Promise.resolve([]),
    images: (plan) =>
      Promise.resolve([
        optionsOf(plan).releaseImage ?? `${plan.registry?.url ?? "quay.io"}/${REPOSITORIES[0]}:${plan.cluster.release}`,
      ]),
  },
  remove: () => Promise.resolve(),
  connect: { etcd: { etcdctl }, layout },
  media: {
    user: "core",
    build: buildIso,
    observeSite,
    differs: (identity, plan) => parseIdentity(identity).digest !== digestOf(plan),
    isOld: (identity) => hoursOld(parseIdentity(identity)) > FRESH_HOURS,
  },
  logins: (_plan, identity) => [{ user: "kubeadmin", password: parseIdentity(identity).password, admin: true }],
  gates,
  doctor,
};
