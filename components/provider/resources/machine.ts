import { runTask } from "../../../engine/contracts/events.js";
import type { MachineRequest } from "../../../engine/contracts/target.js";
import { deriveKeyPair } from "../../../engine/host/keys.js";
import { needsNewMachine } from "../../../engine/lifecycle/changes.js";
import type { Inputs } from "../../resource-shapes.js";
import { isRewinding } from "../../state/held-plan.js";
import type { ResourceType } from "../resource-type.js";
import { targetOf } from "../targets.js";

export const machine: ResourceType<"machine"> = {
  async apply(inputs, previous, call) {
    const target = await targetOf(inputs.target, inputs.mark);
    const task = { phase: "machines", title: `${previous ? "Update" : "Create"} ${inputs.node.name}` } as const;
    return { machine: await runTask(call, task, (context) => target.ensureMachine(requestOf(inputs), context)) };
  },

  inspect: async (state, call) => (await targetOf(state.target, state.mark)).inspectMachine(requestOf(state), call),

  async remove({ target: settings, mark, node }, call) {
    const target = await targetOf(settings, mark);
    const task = { phase: "destroy", title: `Remove ${node.name}` } as const;
    await runTask(call, task, (context) => target.destroyMachine(node.name, context));
  },

  // A reset may have brought back an earlier machine, whose instance ID the state must learn.
  updates: ({ mark }) => (mark && isRewinding(mark.lab) ? "always" : undefined),

  replaces: (old, inputs) =>
    (["node", "os", "network"] as const).filter((key) =>
      needsNewMachine(old.target, old, { ...old, [key]: inputs[key] ?? old[key] }),
    ),
};

function requestOf({ node, os, network, site, seed, media }: Inputs<"machine">): MachineRequest {
  const keys = { loginKey: deriveKeyPair(seed, "login"), hostKey: deriveKeyPair(seed, `host ${node.name}`) };
  return { node, os, network, site, ...keys, ...(media && { media: { user: media.user } }) };
}

/** The scope's sweep removes what it has made. */
export const placement: ResourceType<"placement"> = {
  async apply({ plan, mark }, previous, call) {
    await (await targetOf(plan.target, mark)).placement?.apply(plan, previous?.plan, call);
    return {};
  },
  inspect: async ({ plan, mark }, call) =>
    (await (await targetOf(plan.target, mark)).placement?.inspect(plan, call)) ?? [],
};
