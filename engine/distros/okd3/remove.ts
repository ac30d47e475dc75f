import { codeOf, isTransient, messageOf } from "../../contracts/error.js";
import { type Context, runTask, warn } from "../../contracts/events.js";
import { clusterNodes, nodesIn } from "../../contracts/plan.js";
import { mustRun } from "../../host/commands.js";
import type { Fleet } from "../../lab/lab.js";
import { releaseHost } from "./hosts.js";
import { stillOurs } from "./ownership.js";
import { OWNER_FILE } from "./paths.js";
import { UNINSTALL } from "./phases.js";
import { runPlaybook } from "./playbook.js";
import { firstMaster, type Peer, readProgress } from "./progress.js";
import { oc } from "./users.js";
import { ESSENTIALS } from "./variables.js";

/** The playbooks run on the master. Nodes that leave without it have been uninstalled by `dismiss`. */
export function remove(fleet: Fleet, context: Context): Promise<void> {
  const { plan, machines, hosts } = fleet;
  const nodes = clusterNodes(plan).map(({ name }) => name);
  if (nodes.length === 0) return Promise.resolve();
  return runTask(context, { phase: "destroy", title: `Take OKD off ${nodes.join(", ")}` }, async (context) => {
    if (nodesIn(plan, "controlplane").length > 0) {
      await unlessGone(nodes, context, async () => {
        const progress = await readProgress(firstMaster(fleet), context);
        if (progress) await uninstall(fleet, [...progress.members, ...progress.joining], context);
      });
    }
    const releases = machines
      .filter(({ name }) => nodes.includes(name))
      .map(({ name, login }) => unlessGone([name], context, () => releaseHost(hosts.get(name), login.user, context)));
    await Promise.all(releases);
  });
}

/** Takes nodes out of a cluster that goes on. */
export function dismiss(fleet: Fleet, leaving: Peer[], context: Context): Promise<void> {
  const names = leaving.map(({ name }) => name);
  return runTask(
    context,
    { phase: "install", title: `Take ${names.join(", ")} out of the cluster` },
    async (context) => {
      const { signal } = context;
      // A machine that has been rebuilt has nothing to uninstall.
      const wasRebuilt = async ({ name }: Peer): Promise<boolean> =>
        clusterNodes(fleet.plan).some((node) => node.name === name) &&
        (await fleet.hosts.get(name).readFile(OWNER_FILE, { signal })) === undefined;
      const rebuilt = await Promise.all(leaving.map(wasRebuilt));
      const used = leaving.filter((_peer, index) => !rebuilt[index]);
      if (used.length > 0) await unlessGone(names, context, () => uninstall(fleet, used, context));
      // Last, or its kubelet would register it again.
      const hostnames = leaving.map(({ hostname }) => hostname);
      await mustRun(firstMaster(fleet), oc("delete", "node", "--ignore-not-found", ...hostnames), { signal });
    },
  );
}

async function uninstall(fleet: Fleet, peers: Peer[], context: Context): Promise<void> {
  const master = firstMaster(fleet);
  const members = await stillOurs(master, peers, context);
  if (members.length > 0)
    await runPlaybook(UNINSTALL, { lab: fleet.plan.name, master, members, variables: ESSENTIALS }, context);
}

/** Under another host key, it is no longer the machine that we installed on. */
async function unlessGone(nodes: string[], context: Context, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!isTransient(error) && !["ssh.host-key-mismatch", "okd3.unreachable"].includes(codeOf(error) ?? ""))
      throw error;
    warn(context, `${nodes.join(", ")} may still hold a part of the cluster: ${messageOf(error)}`);
  }
}
