import type { Distro } from "../distro.js";
import { ensureProgram } from "../../workstation/programs.js";
import { stateToAdopt } from "./adopt.js";
import { layout, CERTIFICATES } from "./node-layout.js";
import { byHand } from "./by-hand.js";
import { images } from "./images.js";
import { createIdentity, inspect, install } from "./install.js";
import { remove } from "./remove.js";
import { maintenance } from "./maintenance.js";

export const distro: Distro = {
  etcd: {
    port: 2379,
    caFile: `${CERTIFICATES}/kube-ca.pem`,
    certFile: `${CERTIFICATES}/kube-node.pem`,
    keyFile: `${CERTIFICATES}/kube-node-key.pem`,
  },
  layout,
  labelsNodes: true,
  prepare: async (_plan, context) => void (await ensureProgram("rke", context)),
  stateToAdopt,
  createIdentity,
  install,
  inspect,
  maintenance,
  byHand,
  remove,
  images,
};
