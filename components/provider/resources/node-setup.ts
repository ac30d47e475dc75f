import { applyBaseline, inspectBaseline } from "../../../engine/baseline/index.js";
import { refusal } from "../../../engine/contracts/error.js";
import type { Machine } from "../../../engine/contracts/host.js";
import type { Plan } from "../../../engine/contracts/plan.js";
import { deriveKeyPair, newSeed } from "../../../engine/host/keys.js";
import { keepingPins } from "../../../engine/lab/host-key-pins.js";
import { forgetLab, recordLab } from "../../../engine/lab/record.js";
import { admitNewMachines } from "../admission.js";
import type { ResourceType } from "../resource-type.js";

export const nodeSetup: ResourceType<"nodeSetup"> = {
  async apply({ plan, machines }, previous, call) {
    requireMachines(plan, machines);
    const pinned = keepingPins(machines, previous?.prepared);
    await admitNewMachines({ plan, machines: pinned }, previous, call);
    // Machines made by something else have no scope to do this.
    recordLab(plan, call.urn);
    const seed = previous?.seed ?? newSeed();
    const request = { plan, machines: pinned, userKey: deriveKeyPair(seed, "user") };
    return { prepared: await applyBaseline(request, call), seed };
  },

  inspect: ({ plan, machines, prepared, seed }, call) =>
    inspectBaseline({ plan, machines: keepingPins(machines, prepared), userKey: deriveKeyPair(seed, "user") }, call),

  remove: ({ plan }, call) => Promise.resolve(forgetLab(plan.name, call.urn)),
};

function requireMachines(plan: Plan, machines: Machine[]): void {
  const missing = plan.nodes.map(({ name }) => name).filter((name) => !machines.some((given) => given.name === name));
  if (missing.length === 0) return;
  throw refusal(
    "machines.missing",
    `No machine was given for ${missing.join(", ")}.`,
    "Give Baseline a machine for each node of the plan, under the node's name.",
    missing.join(", "),
  );
}
