import type { Distro } from "../../contracts/distro.js";
import { ensureProgram } from "../../workstation/programs.js";
import { anatomy, CERTIFICATES } from "./anatomy.js";
import { images } from "./images.js";
import { createIdentity, install } from "./install.js";
import { missingContainers } from "./nodes.js";
import { remove } from "./remove.js";

export const distro: Distro = {
  etcd: {
    port: 2379,
    caFile: `${CERTIFICATES}/kube-ca.pem`,
    certFile: `${CERTIFICATES}/kube-node.pem`,
    keyFile: `${CERTIFICATES}/kube-node-key.pem`,
  },
  anatomy,
  prepare: async (_plan, context) => void (await ensureProgram("rke", context)),
  createIdentity,
  install,
  inspect: missingContainers,
  remove,
  images,
};
