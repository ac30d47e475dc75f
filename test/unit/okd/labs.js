import { planOf, problemsOf, VSPHERE } from "../spec/labs.js";

const labOf = (kind, { cluster, network, ...rest } = {}) => ({
  ...VSPHERE,
  cluster: { kind, ...cluster },
  network: { ...VSPHERE.network, ...network },
  ...rest,
});

export const planFor = (kind, changes) => planOf(labOf(kind, changes));
export const problemsFor = (kind, changes) => problemsOf(labOf(kind, changes));
