import { ensureProgram } from "../../workstation/programs.js";
import type { Distro } from "../distro.js";
import { stateToAdopt } from "./adopt.js";
import { byHand } from "./by-hand.js";
import { images, usedImages } from "./images.js";
import { createIdentity, inspect, install } from "./install.js";
import { kubeconfigOf } from "./kubeconfig.js";
import { certificates, snapshots } from "./maintenance.js";
import { CERTIFICATES, layout } from "./node-layout.js";
import { remove } from "./remove.js";
import { parseRkeState } from "./state.js";

export const distro: Distro = {
  install: {
    prepare: async (_plan, context) => void (await ensureProgram("rke", context)),
    createIdentity,
    kubeconfigAhead: (identity, lab) => kubeconfigOf(parseRkeState(identity), lab),
    run: install,
    inspect,
    images,
    usedImages,
    labelsNodes: true,
  },
  remove,
  connect: {
    etcd: {
      port: 2379,
      caFile: `${CERTIFICATES}/kube-ca.pem`,
      certFile: `${CERTIFICATES}/kube-node.pem`,
      keyFile: `${CERTIFICATES}/kube-node-key.pem`,
    },
    layout,
  },
  stateToAdopt,
  byHand,
  snapshots,
  certificates,
};
