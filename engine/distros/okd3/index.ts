import type { Distro } from "../distro.js";
import { isTransient } from "../../contracts/error.js";
import { layout, etcdctl } from "./node-layout.js";
import { newIdentity, parseIdentity } from "./identity.js";
import { allImages } from "./images.js";
import { install } from "./install.js";
import { remove } from "./remove.js";
import { loginsOf, requireUsablePasswords, userDrift } from "./users.js";
import { variablesOf } from "./variables.js";

export const distro: Distro = {
  etcd: { etcdctl },
  layout,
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
  logins: (plan, identity) => loginsOf(plan, parseIdentity(identity)),
  prepare(plan) {
    requireUsablePasswords(plan);
    // Reads every other secret.
    variablesOf(plan);
    return Promise.resolve();
  },
  createIdentity: () => Promise.resolve(newIdentity()),
  install,
  inspect: (fleet, context) =>
    userDrift(fleet, context).catch((error: unknown) => (isTransient(error) ? [] : Promise.reject(error as Error))),
  remove,
  images: (plan) => Promise.resolve(allImages(plan)),
};
