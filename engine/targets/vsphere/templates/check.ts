import { runTask, warn, type Context } from "../../../contracts/events.js";
import type { Machine } from "../../../contracts/host.js";
import type { Plan } from "../../../contracts/plan.js";
import { deriveKeyPair, newSeed } from "../../../host/keys.js";
import { checkTemplate } from "../checks/template.js";
import { Session } from "../client/session.js";
import type { VsphereSettings } from "../description.js";
import { Findings } from "../findings.js";
import { open } from "../index.js";
import { findCluster } from "../inventory/compute.js";
import { findDatacenter } from "../inventory/datacenter.js";
import { trialLabels } from "../machines/labels.js";
import { findSource } from "./library.js";
import { isLinked } from "./template.js";

export interface TemplateReport {
  name: string;
  guestId: string;
  diskGiB?: number;
  snapshot: boolean;
  /** How each node would be cloned. */
  clones: Record<string, "linked" | "full">;
  warnings: string[];
}

/** Throws if the template is unfit for the lab, as far as vCenter can tell. */
export async function inspectTemplate(plan: Plan<VsphereSettings>, context: Context): Promise<TemplateReport> {
  const { target: settings, nodes, os } = plan;
  const vcenter = { session: new Session(settings), context };
  try {
    const findings = new Findings();
    const datacenter = await findDatacenter(vcenter, settings.datacenter);
    const hosts = (await findCluster(vcenter, datacenter, settings.cluster, findings))?.hosts;
    const { template: found, item } = await findSource(
      { ...vcenter, settings, datacenter },
      "for this check",
      findings,
    );
    if (found) checkTemplate(found, { os, nodes, clone: settings.clone, hosts }, findings);
    for (const text of findings.warnings) warn(context, text);
    findings.throwIfFailed();
    // Nothing can be told of an OVF until it is deployed, as a base for linked clones.
    if (item) {
      const clones = Object.fromEntries(nodes.map(({ name }) => [name, settings.clone ?? "linked"] as const));
      return { name: item.name, guestId: "", snapshot: true, clones, warnings: findings.warnings };
    }
    const template = found!;
    const clones = nodes.map(
      ({ name, size }) => [name, isLinked(settings.clone, template, size) ? "linked" : "full"] as const,
    );
    const { name, guestId, diskGiB, snapshot } = template;
    return {
      name,
      guestId,
      diskGiB,
      snapshot: !!snapshot,
      clones: Object.fromEntries(clones),
      warnings: findings.warnings,
    };
  } finally {
    await vcenter.session.close();
  }
}

/** Proves a template the only way there is: with a clone, which borrows the first node's address. `examine` logs in. */
export async function bootTemplate<T>(
  plan: Plan<VsphereSettings>,
  { owner, examine }: { owner: string; examine: (trial: Plan, machine: Machine, context: Context) => Promise<T> },
  context: Context,
): Promise<T> {
  const node = { ...plan.nodes[0]!, name: "template-check", disksGiB: undefined };
  const trial = { ...plan, nodes: [node] };
  const target = open(plan.target, trialLabels(plan.name, owner));
  const seed = newSeed();
  const keys = { loginKey: deriveKeyPair(seed, "login"), hostKey: deriveKeyPair(seed, "host") };
  try {
    return await runTask(context, { phase: "machines", title: "Boot a trial clone" }, async (context) => {
      await target.sweep(context);
      await target.verify(trial, { ...context, emit: (event) => event.type !== "warning" && context.emit(event) });
      const site = await target.ensureSite({ plan: trial, ...keys }, context);
      const machine = await target.ensureMachine({ node, os: plan.os, network: plan.network, site, ...keys }, context);
      return examine(trial, machine, context);
    });
  } finally {
    // An interrupted check tidies up too.
    await target.sweep({ ...context, signal: new AbortController().signal }).finally(() => target.close());
  }
}
