import { LabError } from "../../contracts/error.js";
import { warn, type Context } from "../../contracts/events.js";
import type { Machine } from "../../contracts/host.js";
import type { Plan } from "../../contracts/plan.js";
import type {
  CheckpointStore,
  LabLabels,
  MachineRequest,
  MachineStatus,
  MediaStore,
  OpenTarget,
  Power,
  Site,
  SiteRequest,
  Target,
} from "../../contracts/target.js";
import { LOGIN_USER } from "../../host/cloud-config.js";
import { checkSnapshots } from "./checks/snapshots.js";
import { checkLab } from "./checks/verify.js";
import { persist } from "./client/faults.js";
import { Session } from "./client/session.js";
import type { VsphereSettings } from "./description.js";
import { Findings } from "./findings.js";
import { findDatacenter, type Datacenter } from "./inventory/datacenter.js";
import { findPlacement, type Placement } from "./inventory/placement.js";
import type { Lab } from "./lab.js";
import { releaseLeases } from "./leases.js";
import { planClone, templateFor } from "./machines/clone.js";
import { planCopy } from "./machines/copy.js";
import { planEmptyVm } from "./machines/empty.js";
import { setExpiry } from "./machines/expiry.js";
import { destroyVms, ensureVm, inspectVm } from "./machines/lifecycle.js";
import { startVm, stopVm, suspendVm } from "./machines/power.js";
import { listSnapshots, removeSnapshots, revertToSnapshots, takeSnapshots } from "./machines/snapshots.js";
import { awaitNewVms, type MakeVm } from "./machines/under-way.js";
import { findVm, listVms } from "./machines/vm.js";
import { findIso, putIso, removeIso, sweepIso } from "./media/store.js";
import type { Change } from "./placement/change.js";
import { removeRules, ruleChange } from "./placement/rule.js";
import { tagChanges } from "./placement/tags.js";
import { bastionLogin, ensureLabFolder, findLabFolder, removeLabFolder } from "./site.js";
import { ensureBase, removeBases, type LibraryItem } from "./templates/library.js";
import type { Template } from "./templates/template.js";

export const open: OpenTarget<VsphereSettings> = (settings, mark) => new VsphereTarget(settings, mark);

class VsphereTarget implements Target<VsphereSettings> {
  readonly media: MediaStore;
  readonly power: Power = {
    start: async (node, context) => startVm(await this.lab(context), node),
    stop: async (node, context, machine) => stopVm(await this.lab(context), node, machine),
  };
  readonly checkpoints: CheckpointStore = {
    live: false,
    suspend: async (node, context) => suspendVm(await this.lab(context), node),
    verify: async (nodes, context, withMemory) => checkSnapshots(await this.lab(context), nodes, withMemory),
    save: async (id, nodes, context) => takeSnapshots(await this.lab(context), id, nodes),
    list: async (context) => listSnapshots(await this.lab(context)),
    revert: async (id, nodes, context) => revertToSnapshots(await this.lab(context), id, nodes),
    remove: async (id, context) => removeSnapshots(await this.lab(context), id),
  };
  readonly placement: Target<VsphereSettings>["placement"] = {
    apply: (plan, before, context) =>
      persist(context, async () => {
        for (const change of await this.changes(plan, before, context)) await change.make();
      }),
    inspect: (plan, context) =>
      orPhrase(async () => (await this.changes(plan, undefined, context)).map(({ phrase }) => phrase)),
  };
  private readonly session: Session;
  private readonly datacenter = once<Datacenter>();
  private readonly destination = once<Placement>();
  private readonly base = once<Template>();
  private newVms = 0;

  constructor(
    private readonly settings: VsphereSettings,
    private readonly mark: LabLabels,
  ) {
    this.session = new Session(settings);
    this.media = {
      ...this.route(),
      put: async (file, context) => {
        const lab = await this.lab(context);
        await putIso(lab, file, (await this.place(lab)).datastore);
      },
      isThere: async (context) => (await findIso(await this.lab(context))) !== undefined,
      remove: async (context) => removeIso(await this.lab(context)),
    };
  }

  async verify(plan: Plan<VsphereSettings>, context: Context): Promise<void> {
    const findings = new Findings();
    await checkLab(await this.lab(context), plan, findings);
    for (const text of findings.warnings) warn(context, text);
    findings.throwIfFailed();
  }

  async ensureSite({ plan }: SiteRequest<VsphereSettings>, context: Context): Promise<Site> {
    const lab = await this.lab(context);
    // Only a lab that has its folder can have new VMs under way.
    if (await findLabFolder(lab)) await awaitNewVms(lab);
    else await ensureLabFolder(lab);
    // A killed run may have begun a node that the lab file has dropped since. No state knows of it.
    await destroyVms(lab, (vm) => !vm.booted && !plan.nodes.some((node) => node.name === vm.node));
    // A base from a library is grown to the smallest, so that those nodes are linked clones and none gets too much.
    const details = { diskGiB: Math.min(...plan.nodes.map(({ size }) => size.diskGiB)) };
    return { endpoints: this.settings.endpoints ?? {}, ...this.route(), ...(this.settings.library && { details }) };
  }

  inspectSite(_site: Site, context: Context): Promise<string[]> {
    return orPhrase(async () => ((await findLabFolder(await this.lab(context))) ? [] : ["the lab's folder is gone"]));
  }

  async ensureMachine(request: MachineRequest, context: Context): Promise<Machine> {
    const lab = await this.lab(context);
    const { network } = await this.place(lab);
    const vm = await ensureVm(lab, request, {
      network,
      planVm: () => this.planVm(lab, request),
      template: () => this.template(lab, request),
    });
    const login = {
      host: request.node.address,
      port: 22,
      privateKey: { value: request.loginKey.privateKey },
      ...(request.media ? { user: request.media.user } : { user: LOGIN_USER, hostKey: request.hostKey.publicKey }),
    };
    return { name: request.node.name, instanceId: vm.uuid, login, ...this.route() };
  }

  inspectMachine(request: MachineRequest, context: Context): Promise<string[] | undefined> {
    return orPhrase(async () => {
      const lab = await this.lab(context);
      const vm = await findVm(lab, request.node.name);
      return vm && inspectVm(vm, request, (await this.place(lab)).network);
    });
  }

  async destroyMachine(name: string, context: Context): Promise<void> {
    await destroyVms(await this.lab(context), (vm) => vm.node === name);
  }

  async list(context: Context): Promise<MachineStatus[]> {
    const vms = await listVms(await this.lab(context));
    return vms.map(({ node, uuid, running }) => ({ name: node, instanceId: uuid, running }));
  }

  async sweep(context: Context): Promise<void> {
    const lab = await this.lab(context);
    await awaitNewVms(lab);
    const vms = await listVms(lab);
    await destroyVms(lab, () => true);
    const folder = await findLabFolder(lab);
    if (folder) await removeBases(lab, folder);
    await removeRules(lab);
    await sweepIso(lab, vms);
    await releaseLeases(lab);
    await removeLabFolder(lab);
  }

  async setExpiry(expires: string, context: Context): Promise<void> {
    await setExpiry(await this.lab(context), expires);
  }

  close(): Promise<void> {
    return this.session.close();
  }

  private async lab(context: Context): Promise<Lab> {
    const { session, settings, mark } = this;
    const datacenter = await this.datacenter(() => findDatacenter({ session, context }, settings.datacenter));
    return { session, context, settings, mark, datacenter };
  }

  private place(lab: Lab): Promise<Placement> {
    return this.destination(() => findPlacement(lab, lab.datacenter, lab.settings));
  }

  private async planVm(lab: Lab, request: MachineRequest): Promise<MakeVm> {
    const turn = this.newVms++;
    const placement = await this.place(lab);
    if (request.media) return planEmptyVm(lab, request, placement, turn);
    const destination = { template: await this.template(lab, request), placement, turn };
    return (lab.datacenter.standalone ? planCopy : planClone)(lab, request, destination);
  }

  private async template(lab: Lab, request: MachineRequest): Promise<Template> {
    const placement = await this.place(lab);
    const diskGiB = Number(request.site.details?.diskGiB ?? request.node.size.diskGiB);
    const baseOf = (item: LibraryItem): Promise<Template> => this.base(() => ensureBase(lab, item, placement, diskGiB));
    return templateFor(lab, request, { placement, baseOf });
  }

  private async changes(plan: Plan, before: Plan<VsphereSettings> | undefined, context: Context): Promise<Change[]> {
    const lab = await this.lab(context);
    const vms = await listVms(lab);
    const rule = await ruleChange(lab, plan, await this.place(lab), vms);
    return [...(rule ? [rule] : []), ...(await tagChanges(lab, before?.target.tags, vms))];
  }

  private route(): Pick<Site, "bastion"> {
    const bastion = bastionLogin(this.settings);
    return bastion ? { bastion } : {};
  }
}

/**
 * A refresh uses the settings of the last run. If it failed on a renewed certificate, a changed password or a renamed
 * network, the corrected ones would never get their turn.
 */
async function orPhrase<T>(inspect: () => Promise<T>): Promise<T | string[]> {
  try {
    return await inspect();
  } catch (error) {
    if (!(error instanceof LabError) || error.fields.category === "bug") throw error;
    return [`cannot be inspected: ${error.message}`];
  }
}

/** Shares one lookup among all callers, and forgets it if it fails. */
function once<T>(): (find: () => Promise<T>) => Promise<T> {
  let shared: Promise<T> | undefined;
  return (find) =>
    (shared ??= find().catch((error: unknown) => {
      shared = undefined;
      throw error;
    }));
}
