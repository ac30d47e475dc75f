import { runTask, warn, type Context } from "../../../contracts/events.js";
import type { Plan } from "../../../contracts/plan.js";
import { deriveKeyPair, newSeed } from "../../../host/keys.js";
import { checkTemplate } from "../checks/template.js";
import { Session } from "../client/session.js";
import type { VsphereSettings } from "../description.js";
import { Findings } from "../findings.js";
import { open } from "../index.js";
import { findDatacenter } from "../inventory/datacenter.js";
import { findCluster } from "../inventory/compute.js";
import { trialLabels } from "../machines/labels.js";
import { templateName } from "./name.js";
import { findTemplate, isLinked } from "./template.js";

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
  const wanted = templateName(settings, "for this check");
  const vcenter = { session: new Session(settings), context };
  try {
    const findings = new Findings();
    const datacenter = await findDatacenter(vcenter, settings.datacenter);
    const hosts = (await findCluster(vcenter, datacenter, settings.cluster, findings))?.hosts;
    const found = await findTemplate(vcenter, datacenter, wanted, findings);
    if (found) checkTemplate(found, { os, nodes, clone: settings.clone, hosts }, findings);
    for (const text of findings.warnings) warn(context, text);
    findings.throwIfFailed();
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

/** Proves VMware Tools and cloud-init the only way there is: with a clone, which borrows the first node's address. */
export async function bootTemplate(plan: Plan<VsphereSettings>, owner: string, context: Context): Promise<void> {
  const node = { ...plan.nodes[0]!, name: "template-check" };
  const trial = { ...plan, nodes: [node] };
  const target = open(plan.target, trialLabels(plan.name, owner));
  const seed = newSeed();
  const keys = { loginKey: deriveKeyPair(seed, "login"), hostKey: deriveKeyPair(seed, "host") };
  try {
    await runTask(context, { phase: "machines", title: "Boot a trial clone" }, async (context) => {
      await target.sweep(context);
      await target.verify(trial, { ...context, emit: (event) => event.type !== "warning" && context.emit(event) });
      const site = await target.ensureSite({ plan: trial, ...keys }, context);
      await target.ensureMachine({ node, os: plan.os, network: plan.network, site, ...keys }, context);
    });
  } finally {
    // An interrupted check tidies up too.
    await target.sweep({ ...context, signal: new AbortController().signal }).finally(() => target.close());
  }
}
