import { randomBytes } from "node:crypto";
import { deriveKeyPair, newSeed } from "../../../dist/engine/host/keys.js";
import { testContext } from "../context.js";

/** Addresses for VMs that have no guest. Nothing dials them. */
export const NETWORK = { subnet: "192.0.2.0/24", gateway: "192.0.2.1", firstAddress: "192.0.2.11", dns: ["192.0.2.1"] };

export function newIdentity() {
  return { labId: randomBytes(6).toString("hex"), seed: newSeed() };
}

/** Calls a target as the Pulumi provider does: each run opens it anew, shares it among the nodes, and closes it. */
export function drive(open, plan, identity = newIdentity()) {
  const mark = { labId: identity.labId, lab: plan.name, owner: "ada" };
  const context = testContext();
  const keys = (label) => ({
    loginKey: deriveKeyPair(identity.seed, "login"),
    hostKey: deriveKeyPair(identity.seed, label),
  });
  let site = { endpoints: {} };
  const request = (node) => ({
    node,
    os: plan.os,
    network: plan.network,
    site,
    ...keys(node.name),
    ...(plan.media && { media: { user: "core" } }),
  });
  async function run(work) {
    const target = open(plan.target, mark);
    try {
      return await work(target);
    } finally {
      await target.close();
    }
  }
  async function forEachNode(work) {
    const attempts = plan.nodes.map((node) => work(request(node)));
    await Promise.allSettled(attempts);
    return Promise.all(attempts);
  }

  return {
    plan,
    mark,
    identity,
    context,
    keys,
    run,
    request,
    warnings: () => context.events.filter(({ type }) => type === "warning").map(({ text }) => text),
    verify: () => run((target) => target.verify(plan, context)),
    up: (before) =>
      run(async (target) => {
        await target.verify(plan, context);
        site = await target.ensureSite({ plan, ...keys("site") }, context);
        const machines = await forEachNode((request) => target.ensureMachine(request, context));
        await target.placement?.apply(plan, before, context);
        return machines;
      }),
    refresh: () => run((target) => forEachNode((request) => target.inspectMachine(request, context))),
    putIso: (file) => run((target) => target.media.put(file, context)),
    hasIso: () => run((target) => target.media.isThere(context)),
    removeIso: () => run((target) => target.media.remove(context)),
    list: () => run((target) => target.list(context)),
    destroy: () => run((target) => target.sweep(context)),
  };
}
