import { expect, onTestFinished } from "vitest";
import { planFromArgs } from "../../../engine/lab/load.js";
import { open } from "../../../engine/targets/vsphere/index.js";
import { drive, NETWORK } from "./driver.js";
import { startVcenter } from "./simulator.js";

/** A vCenter of its own for the running test. `lab(changes, identity)` plans a lab on it; `changes.target` is merged. */
export async function useVcenter(options) {
  const vcenter = await startVcenter(options);
  onTestFinished(vcenter.stop);
  const args = ({ target, ...rest } = {}) => ({
    name: "demo",
    cluster: "none",
    network: NETWORK,
    ...rest,
    target: { ...vcenter.target, ...target },
  });
  return Object.assign(vcenter, {
    args,
    lab: (changes, identity) => drive(open, planFromArgs(args(changes), "."), identity),
    inventory: async () => (await vcenter.state()).inventory,
    /** The VM with this name, of which there must be exactly one. */
    async vm(name) {
      const found = await vcenter.vms(name);
      expect(found, name).toHaveLength(1);
      return found[0];
    },
  });
}

/** The fields of the LabError that `promise` must reject with. */
export async function failureOf(promise) {
  const error = await promise.then(
    () => expect.unreachable("It should have failed."),
    (error) => error,
  );
  if (!error.fields) throw error;
  return { ...error.fields, exitCode: error.exitCode };
}
