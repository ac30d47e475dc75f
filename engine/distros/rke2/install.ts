import { createHash } from "node:crypto";
import { once, sortBy } from "es-toolkit";
import { z } from "zod";
import { LabError } from "../../contracts/error.js";
import { runTask, type Context } from "../../contracts/events.js";
import type { Host } from "../../contracts/host.js";
import { clusterNodes, isIn, type NodePlan } from "../../contracts/plan.js";
import { urlsOf } from "../../contracts/urls.js";
import { runScript } from "../../host/commands.js";
import { sideBySide } from "../../host/side-by-side.js";
import { readCredentials } from "../../kubernetes/credential-files.js";
import { renderKubeconfig } from "../../kubernetes/kubeconfig.js";
import type { Fleet } from "../../lab/lab.js";
import { overlayInterface } from "../../lab/overlay-interface.js";
import type { Installation, InstallRequest } from "../distro.js";
import { artifactsKey, ensureArtifacts } from "./artifacts.js";
import { parseIdentity, type Identity } from "./identity.js";
import { dismiss, labelRoles } from "./membership.js";
import { nodeFiles } from "./node-files.js";
import { ADMIN } from "./node-layout.js";
import {
  claim,
  readNodeState,
  requireArchitecture,
  saveRecord,
  type NodeRecord,
  type NodeState,
} from "./node-state.js";
import { DATA } from "./paths.js";
import { isServer } from "./roles.js";
import { restartWith } from "./service.js";
import { keepingNginx } from "./settings.js";
import { stage } from "./stage.js";

/** A stored format: the nodes of the last finished install. */
const stateSchema = z.object({
  format: z.literal(1),
  members: z.array(z.object({ name: z.string(), etcd: z.boolean() })),
});
type Installed = z.output<typeof stateSchema>;

interface Member extends NodeState {
  node: NodePlan;
  host: Host;
  record: NodeRecord;
}

export async function install(fleet: Fleet, request: InstallRequest, context: Context): Promise<Installation> {
  const identity = parseIdentity(request.identity);
  const members = await sideBySide(clusterNodes(fleet.plan), async (node): Promise<Member> => {
    const host = fleet.hosts.get(node.name);
    const { record, ...state } = await readNodeState(host, context);
    requireArchitecture(fleet.plan, node.name, state);
    // Upstream's uninstall script leaves our record behind.
    const isTrue = record?.id === identity.id && (record.stage !== "joined" || state.hasData);
    return { ...state, node, host, record: isTrue ? record : { format: 1, id: identity.id, stage: "new" } };
  });
  const before =
    request.previous === undefined || request.rewound ? [] : stateSchema.parse(JSON.parse(request.previous)).members;
  const plan = members.some(({ hasNginx }) => hasNginx) ? keepingNginx(fleet.plan) : fleet.plan;
  const installer = new Installer(
    { ...fleet, plan },
    request,
    identity,
    members,
    await overlayInterface(fleet, context),
    context,
  );
  await installer.converge(before);
  const state: Installed = {
    format: 1,
    members: members.map(({ node }) => ({ name: node.name, etcd: isIn(node, "etcd") })),
  };
  return { state: JSON.stringify(state), kubeconfig: await installer.kubeconfig() };
}

class Installer {
  constructor(
    private readonly fleet: Fleet,
    private readonly request: InstallRequest,
    private readonly identity: Identity,
    private readonly members: Member[],
    private readonly nic: string | undefined,
    private readonly context: Context,
  ) {}

  async converge(before: Installed["members"]): Promise<void> {
    const { members } = this;
    const isKnown = ({ node }: Member): boolean => before.some(({ name }) => name === node.name);
    const gone = before.filter(
      ({ name }) => !members.some(({ node, record }) => node.name === name && record.stage !== "new"),
    );
    this.requireSurvivors(before, gone);
    const pending = members.filter((member) => !this.isCurrent(member));
    if (pending.length > 0) {
      await this.request.preflight?.();
      await this.stageAll(pending);
    }
    for (const { name } of gone) await this.dismiss(name);
    for (const server of inStartingOrder(pending.filter(({ node }) => isServer(node)))) await this.start(server);
    await sideBySide(
      pending.filter(({ node }) => !isServer(node)),
      (agent) => this.start(agent),
    );

    if (pending.length === 0 && members.every(isKnown)) return;
    await this.task("Label the nodes", (context) =>
      labelRoles(this.running("controlplane").host, clusterNodes(this.fleet.plan), context),
    );
  }

  async kubeconfig(from = this.running("controlplane").host): Promise<string> {
    const { plan, endpoints } = this.fleet;
    const credentials = await readCredentials(from, ADMIN, this.context.signal);
    return renderKubeconfig(plan.name, { server: String(urlsOf(plan, endpoints).api), credentials });
  }

  /** A machine that was rebuilt or wiped no longer votes. One that leaves the plan still does. */
  private requireSurvivors(before: Installed["members"], gone: Installed["members"]): void {
    if (gone.length === 0) return;
    const lost = gone.filter(({ name }) => this.members.some(({ node }) => node.name === name));
    const [voters, silent] = [before, lost].map((nodes) => nodes.filter(({ etcd }) => etcd).length) as [number, number];
    const lacking =
      this.joined("etcd").length === 0 || voters - silent <= voters / 2
        ? "etcd quorum"
        : this.joined("controlplane").length === 0 && "control plane";
    if (!lacking) return;
    const names = gone.map(({ name }) => name).join(", ");
    throw new LabError({
      category: "install",
      code: "rke2.cannot-rejoin",
      subject: names,
      message: `Without ${names}, the cluster has no ${lacking}.`,
      fix: "Bring that back, or run `labwright recreate`, which deletes the lab's data.",
    });
  }

  private async stageAll(pending: Member[]): Promise<void> {
    const { plan } = this.fleet;
    const key = artifactsKey(plan);
    const lacking = pending.filter(({ record, hasProgram }) => !hasProgram || record.staged !== key);
    if (lacking.length === 0) return;
    const artifacts = await this.task(`Get RKE2 ${plan.cluster.release}`, (context) => ensureArtifacts(plan, context));
    await sideBySide(lacking, (member) =>
      this.task(`Put RKE2 on ${member.node.name}`, async (context) => {
        await claim(member.host, this.identity.id, context);
        await stage({ ...member, plan }, artifacts, context);
        await this.save(member, { staged: key, applied: undefined });
      }),
    );
  }

  private dismiss(name: string): Promise<void> {
    const isRebuilt = this.members.some(({ node }) => node.name === name);
    return this.task(`Take ${name} out of the cluster`, async (context) => {
      await dismiss(this.running("controlplane").host, name, { drain: !isRebuilt }, context);
      // At once, because a server that has lost its member joins again by itself.
      if (!isRebuilt) await this.request.release?.(name, context);
    });
  }

  private start(member: Member): Promise<void> {
    const { node, host, record } = member;
    const isNew = record.stage !== "joined";
    return this.task(
      `${isNew ? "Start" : "Update"} the ${isServer(node) ? "server" : "agent"} ${node.name}`,
      async (context) => {
        await this.save(member, {
          join: await this.joinOf(member),
          applied: undefined,
          ...(isNew && { stage: "starting" }),
        });
        await restartWith(host, node, this.filesOf(member), context);
        if (isServer(node)) {
          const servers = this.members.filter(
            (other) => other === member || (isServer(other.node) && other.record.stage === "joined"),
          );
          const gates = ["etcd.members", ...(isIn(node, "controlplane") ? ["api.ready"] : [])];
          await this.request.prove(
            { kubeconfig: await this.kubeconfig(host), gates, nodes: servers.map((server) => server.node.name) },
            context,
          );
        }
        await this.save(member, { stage: "joined", applied: this.digestOf(member) });
      },
    );
  }

  /** The first server founds the cluster. Every other node keeps the way that it came by, while that server stays. */
  private async joinOf(member: Member): Promise<NodeRecord["join"]> {
    if (this.keepsItsWay(member)) return member.record.join;
    const [seed] = this.joined("etcd").filter((other) => other !== member);
    return seed && { address: seed.node.internalAddress, caHash: await this.caHash() };
  }

  private keepsItsWay({ record: { stage, join } }: Member): boolean {
    return stage === "joined" && (!join || this.members.some(({ node }) => node.internalAddress === join.address));
  }

  private readonly caHash = once(async (): Promise<string> => {
    const script = `cut -d: -f1 ${DATA}/server/token`;
    return (await runScript(this.running("etcd").host, script, [], { signal: this.context.signal })).trim();
  });

  private isCurrent(member: Member): boolean {
    const { record, hasProgram, edited } = member;
    return hasProgram && edited.length === 0 && this.keepsItsWay(member) && record.applied === this.digestOf(member);
  }

  private filesOf({ node, record, selinux, cgroupV1 }: Member): Record<string, string> {
    const { plan, endpoints } = this.fleet;
    return nodeFiles({
      plan,
      endpoints,
      identity: this.identity,
      node,
      join: record.join,
      selinux,
      cgroupV1,
      overlayInterface: this.nic,
    });
  }

  private digestOf(member: Member): string {
    return createHash("sha256")
      .update(JSON.stringify([artifactsKey(this.fleet.plan), this.filesOf(member)]))
      .digest("hex");
  }

  private joined(role: "etcd" | "controlplane"): Member[] {
    return this.members.filter(({ node, record }) => isIn(node, role) && record.stage === "joined");
  }

  private running(role: "etcd" | "controlplane"): Member {
    const [member] = this.joined(role);
    if (!member) throw new Error(`No node with the role ${role} has joined.`);
    return member;
  }

  private save(member: Member, changes: Partial<NodeRecord>): Promise<void> {
    member.record = { ...member.record, ...changes };
    return saveRecord(member.host, member.record, this.context);
  }

  private task<T>(title: string, work: (context: Context) => Promise<T>): Promise<T> {
    return runTask(this.context, { phase: "install", title }, work);
  }
}

/** One that a killed run left half joined comes first, since etcd counts it. New ones come last, etcd's before the others. */
function inStartingOrder(servers: Member[]): Member[] {
  return sortBy(servers, [
    ({ record }) => ["starting", "joined", "new"].indexOf(record.stage),
    ({ node }) => Number(!isIn(node, "etcd")),
    ({ node }) => Number(!isIn(node, "controlplane")),
  ]);
}
