import { locateStack } from "../../components/state/location.js";
import { withInventory, withTarget } from "../../engine/catalogue.js";
import { messageOf } from "../../engine/contracts/error.js";
import { type Context, runTask, warn } from "../../engine/contracts/events.js";
import { secondsAfter } from "../../engine/contracts/inventory.js";
import type { Plan } from "../../engine/contracts/plan.js";
import type { LabLabels } from "../../engine/contracts/target.js";
import { checkFleet } from "../../engine/gates/check-lab.js";
import { gateError } from "../../engine/gates/run.js";
import { mustRun } from "../../engine/host/commands.js";
import { sideBySide } from "../../engine/host/side-by-side.js";
import { runName } from "../../engine/lab/copy-names.js";
import { withFleet } from "../../engine/lab/fleet.js";
import { home } from "../../engine/lab/home.js";
import type { Lab } from "../../engine/lab/lab.js";
import { newId, newLabels } from "../../engine/lab/new-labels.js";
import type { Pattern } from "../../engine/lab/pattern.js";
import { forgetCopy, writePlanFile } from "../../engine/lab/plan-file.js";
import { expiryAfter } from "../inventory.js";
import { up } from "../up.js";
import { describe, type LabSummary, loadStack } from "../update.js";
import { slotsFor, takeSlot } from "./slots.js";

/** A copy of a lab file's lab, under a name of its own, that expires. Making the object touches nothing. */
export class TemporaryLab {
  readonly name: string;
  /** What the verbs take as its lab file. */
  readonly file: string;
  private readonly slots: string[][];
  private readonly mark: LabLabels;
  private mayHoldThings = false;
  private plan?: Plan;

  constructor(
    private readonly pattern: Pattern,
    slots?: number,
    labId = newId(),
  ) {
    this.slots = slotsFor(this.pattern, slots);
    if (slots !== 1) this.pattern.refuseShared();
    this.name = runName(this.pattern.plan.name, labId);
    this.mark = newLabels(this.name, labId);
    this.file = home.planFile(this.name);
  }

  /** `seconds` is how long it lives, the wait for a slot included. */
  async up(seconds: number, context: Context): Promise<LabSummary> {
    const { mark, slots } = this;
    const plan = await withInventory(this.pattern.plan.target, async (inventory) => {
      const expires = secondsAfter(await inventory.now(context), seconds);
      const { leases } = inventory;
      this.mayHoldThings = leases !== undefined;
      const task = { phase: "queue", title: "Take a slot of addresses" } as const;
      const slot = leases
        ? await runTask(context, task, (context) => takeSlot(leases, slots, { ...mark, expires }, context))
        : slots[0];
      return this.pattern.copy(this.name, slot ?? [], { labId: mark.labId, expires });
    });
    this.mayHoldThings = true;
    // Nothing would lead `reap` to a stack that was begun without this file, even by `remove`.
    const file = writePlanFile(plan);
    this.plan = plan;
    return up(file, () => Promise.resolve(), context);
  }

  /** Takes over a lab that is up under this name, and proves it once more. */
  async adopt(deployed: Lab, seconds: number, context: Context): Promise<LabSummary> {
    const addresses = deployed.plan.nodes.map(({ address }) => address);
    this.plan = this.pattern.copy(this.name, addresses, { labId: this.mark.labId });
    this.mayHoldThings = true;
    await this.keep(seconds, context);
    const checks = await withFleet(deployed, async (fleet) => {
      // A lab without a cluster has no gates.
      await sideBySide(deployed.machines, ({ name }) =>
        mustRun(fleet.hosts.get(name), ["true"], { signal: context.signal }),
      );
      return checkFleet(fleet, deployed, { wait: { seconds: 0 } }, context);
    });
    const failure = gateError(checks);
    if (failure) throw failure;
    return { ...describe(deployed), checks };
  }

  /** Returns its new expiry, or undefined if it has no machine that could be kept. */
  async keep(seconds: number, context: Context): Promise<string | undefined> {
    const { plan } = this;
    if (!plan) return undefined;
    const expires = await expiryAfter(this.pattern.plan, seconds, context);
    return withTarget(this.pattern.plan.target, this.mark, async (target) => {
      if ((await target.list(context)).length === 0) return undefined;
      await target.setExpiry?.(expires, context);
      writePlanFile({ ...plan, terms: { ...plan.terms, expires } });
      return expires;
    });
  }

  /** Pulumi also takes the cluster out of a Rancher. The sweep gets the lease, and whatever Pulumi could not. */
  async remove(context: Context): Promise<void> {
    if (!this.mayHoldThings) return;
    if (this.plan) {
      const { destroyStack } = await loadStack(context);
      await destroyStack(locateStack(this.name), context).catch((error: unknown) => {
        warn(context, `The stack ${this.name} stays in the backend: ${messageOf(error)}`);
      });
    }
    await withTarget(this.pattern.plan.target, this.mark, (target) => target.sweep(context));
    forgetCopy(this.name);
    this.mayHoldThings = false;
  }
}

/** For the programs that use the lab. With LABWRIGHT_FILE, `labwright` itself is one. */
export function environmentOf({ plan, urls, kubeconfig }: LabSummary, file: string): Record<string, string> {
  return {
    ...(kubeconfig && { KUBECONFIG: kubeconfig }),
    LABWRIGHT_FILE: file,
    LABWRIGHT_LAB: plan.name,
    LABWRIGHT_NODES: plan.nodes.map(({ address }) => address).join(" "),
    ...Object.fromEntries(Object.entries(urls).map(([name, url]) => [`LABWRIGHT_${name.toUpperCase()}_URL`, url])),
  };
}
