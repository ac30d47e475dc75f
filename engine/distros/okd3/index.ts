import { isTransient } from "../../contracts/error.js";
import type { Distro } from "../distro.js";
import { openShiftGates } from "../openshift/gates.js";
import { newIdentity, parseIdentity } from "./identity.js";
import { allImages } from "./images.js";
import { install } from "./install.js";
import { etcdctl, layout } from "./node-layout.js";
import { remove } from "./remove.js";
import { loginsOf, requireUsablePasswords, userDrift } from "./users.js";
import { variablesOf } from "./variables.js";

export const distro: Distro = {
  install: {
    prepare(plan) {
      requireUsablePasswords(plan);
      // Reads every other secret.
      variablesOf(plan);
      return Promise.resolve();
    },
    createIdentity: () => Promise.resolve(newIdentity()),
    run: install,
    inspect: (fleet, context) =>
      userDrift(fleet, context).catch((error: unknown) => (isTransient(error) ? [] : Promise.reject(error as Error))),
    images: (plan) => Promise.resolve(allImages(plan)),
  },
  remove,
  connect: { etcd: { etcdctl }, layout },
  logins: (plan, identity) => loginsOf(plan, parseIdentity(identity)),
  gates: openShiftGates,
};
