import { once, uniq } from "es-toolkit";
import { LabError } from "../../contracts/error.js";
import { runTask, type Context } from "../../contracts/events.js";
import type { Host } from "../../contracts/host.js";
import { clusterNodes } from "../../contracts/plan.js";
import { mustRun } from "../../host/commands.js";
import type { Fleet } from "../../lab/lab.js";
import type { Installation, InstallRequest } from "../distro.js";
import { openShiftKubeconfig } from "../openshift/kubeconfig.js";
import { ensurePlaybooks, refuseUnreadVariables } from "./checkout.js";
import { prepareHosts } from "./hosts.js";
import { parseIdentity, type Identity } from "./identity.js";
import { ADMIN_KUBECONFIG } from "./paths.js";
import { phasesFor, SCALE_UP, type Phase } from "./phases.js";
import { runPlaybook } from "./playbook.js";
import {
  firstMaster,
  isSameMachine,
  peersOf,
  readProgress,
  saveProgress,
  type Peer,
  type Progress,
} from "./progress.js";
import { dismiss } from "./remove.js";
import { probeSources } from "./sources.js";
import { applyUsers, loginsOf } from "./users.js";
import { digestOf, playbookVariablesOf, variablesOf } from "./variables.js";

export async function install(fleet: Fleet, request: InstallRequest, context: Context): Promise<Installation> {
  const [identity, master] = [parseIdentity(request.identity), firstMaster(fleet)];
  const [found, peers] = await Promise.all([readProgress(master, context), peersOf(fleet, context)]);
  const ours = found?.id === identity.id ? found : undefined;
  if (!ours && request.previous !== undefined) throw masterLost(master);
  const fresh: Progress = {
    format: 1,
    id: identity.id,
    digest: "",
    done: [],
    installed: false,
    members: [],
    joining: [],
    users: [],
  };
  const installer = new Installer(fleet, request, identity, peers, ours ?? fresh, context);

  if (ours?.installed) await installer.resize();
  await installer.runPhases();
  await installer.setUpUsers();
  return { state: JSON.stringify({ format: 1 }), kubeconfig: await installer.kubeconfig() };
}

class Installer {
  private readonly master: Host;

  constructor(
    private readonly fleet: Fleet,
    private readonly request: InstallRequest,
    private readonly identity: Identity,
    private readonly peers: Peer[],
    private progress: Progress,
    private readonly context: Context,
  ) {
    this.master = firstMaster(fleet);
  }

  /** A rebuilt machine leaves the cluster and joins it again. */
  async resize(): Promise<void> {
    const isAmong = (others: Peer[]) => (peer: Peer) => others.some((other) => isSameMachine(peer, other));
    const [isPlanned, isMember] = [isAmong(this.peers), isAmong(this.progress.members)];
    const leaving = [...this.progress.members, ...this.progress.joining].filter((peer) => !isPlanned(peer));
    const lostMaster = leaving.find(({ roles }) => roles.includes("controlplane"));
    if (lostMaster) throw masterLost(lostMaster);
    const [members, joining] = [this.peers.filter(isMember), this.peers.filter((peer) => !isMember(peer))];
    if (leaving.length > 0) {
      await dismiss(this.fleet, leaving, this.context);
      await this.save({ members, joining: this.progress.joining.filter(isPlanned) });
    }
    if (joining.length === 0) return;
    await this.prepare();
    await this.save({ joining });
    await this.run(SCALE_UP, members, joining);
    await this.save({ members: this.peers, joining: [] });
  }

  /** What a phase did counts only for the same variables on the same machines. */
  async runPhases(): Promise<void> {
    const digest = digestOf(this.fleet.plan);
    const { members } = this.progress;
    const sameMachines =
      members.length === this.peers.length &&
      this.peers.every((peer) => members.some((member) => isSameMachine(peer, member)));
    const done = digest === this.progress.digest && sameMachines ? this.progress.done : [];
    const pending = phasesFor(variablesOf(this.fleet.plan)).filter(({ playbook }) => !done.includes(playbook));
    if (pending.length === 0) return;
    await this.prepare();
    await this.save({ digest, done, members: this.peers });
    for (const phase of pending) {
      await this.run(phase, this.peers);
      await this.save({ done: [...this.progress.done, phase.playbook] });
    }
  }

  setUpUsers(): Promise<void> {
    return this.task("Set up the users", async (context) => {
      const logins = loginsOf(this.fleet.plan, this.identity);
      const users = logins.map(({ user }) => user);
      await this.save({ installed: true, users: uniq([...this.progress.users, ...users]) });
      await applyUsers(this.fleet, logins, this.progress.users, context);
      await this.save({ users });
    });
  }

  async kubeconfig(): Promise<string> {
    return openShiftKubeconfig(
      await mustRun(this.master, ["cat", ADMIN_KUBECONFIG], { signal: this.context.signal }),
      this.fleet,
    );
  }

  private readonly prepare = once(async (): Promise<void> => {
    const { fleet, master } = this;
    await this.request.preflight?.();
    const probing = { phase: "preflight", title: "Try every source and image from the nodes" } as const;
    await runTask(this.context, probing, (context) => probeSources(fleet, clusterNodes(fleet.plan), context));
    await this.task(`Put Ansible and the playbooks on ${master.name}`, async (context) => {
      await ensurePlaybooks(master, fleet.plan, context);
      await refuseUnreadVariables(master, fleet.plan, context);
      await prepareHosts(fleet, this.peers, this.identity, context);
    });
  });

  private run(phase: Phase, members: Peer[], joining?: Peer[]): Promise<void> {
    const { plan } = this.fleet;
    return this.task(phase.title, async (context) => {
      await runPlaybook(
        phase,
        { lab: plan.name, master: this.master, members, joining, variables: playbookVariablesOf(plan) },
        context,
      );
      if (phase.gates) await this.request.prove({ kubeconfig: await this.kubeconfig(), gates: phase.gates }, context);
    });
  }

  private task(title: string, work: (context: Context) => Promise<void>): Promise<void> {
    return runTask(this.context, { phase: "install", title }, work);
  }

  private async save(changes: Partial<Progress>): Promise<void> {
    this.progress = { ...this.progress, ...changes };
    await saveProgress(this.master, this.progress, this.context);
  }
}

function masterLost({ name }: { name: string }): LabError {
  return new LabError({
    category: "install",
    code: "okd3.master-lost",
    subject: name,
    message: `The master ${name} has been rebuilt or wiped, and cannot be joined to the cluster again.`,
    fix: "Run `labwright recreate`, which deletes the lab's data.",
  });
}
