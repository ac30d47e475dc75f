import { once } from "es-toolkit";
import type { Fleet, Installation, InstallRequest } from "../../contracts/distro.js";
import { LabError } from "../../contracts/error.js";
import { runTask, warn, type Context } from "../../contracts/events.js";
import { clusterNodes, nodesIn, type Plan } from "../../contracts/plan.js";
import { overlayInterface } from "../../host/overlay-interface.js";
import { withWorkspace } from "../../workstation/workspace.js";
import { throughBastion, withAccess } from "./access.js";
import { clusterSettings, renderClusterFile, type ClusterSettings } from "./cluster-file.js";
import { kubeconfigOf } from "./kubeconfig.js";
import { missingContainers } from "./nodes.js";
import { runRke } from "./program.js";
import { digestOf, keepOnNodes, newestState, parseInstalled, parseRkeState } from "./state.js";
import type { Installed, RkeState } from "./state.js";

const CLUSTER_FILE = "cluster.yml";
const STATE_FILE = "cluster.rkestate";

export function createIdentity(plan: Plan, context: Context): Promise<string> {
  return runTask(context, { phase: "install", title: "Make the cluster's certificates" }, (context) =>
    withWorkspace(plan.name, "rke", async (workspace) => {
      const nodes = Object.fromEntries(plan.nodes.map((node) => [node.name, { user: plan.user, port: 22 }]));
      await workspace.write(CLUSTER_FILE, renderClusterFile(clusterSettings(plan), { nodes }));
      // An empty state file means a new cluster. With none, rke would dial the nodes to look for one of version 0.1.
      await workspace.write(STATE_FILE, "");
      await runRke(["up", "--init"], plan, workspace, context);
      return JSON.stringify(parseRkeState(await workspace.read(STATE_FILE)));
    }),
  );
}

export async function install(fleet: Fleet, request: InstallRequest, context: Context): Promise<Installation> {
  const identity = parseRkeState(request.identity);
  const stored = request.previous === undefined ? undefined : parseInstalled(request.previous);
  let current = await newestState(identity, stored, fleet, context);
  const nic = await overlayInterface(fleet, context);
  const preflight = once(async () => request.preflight?.());

  const up = async (title: string, plan: Plan, from: RkeState): Promise<Installed> => {
    await preflight();
    return runTask(context, { phase: "install", title }, async (context) => {
      const settings = clusterSettings(plan, nic);
      const result: Installed = {
        format: 1,
        serial: (current?.serial ?? 0) + 1,
        digest: digestOf(settings),
        instances: Object.fromEntries(clusterNodes(plan).map(({ name }) => [name, instanceOf(fleet, name)])),
        rke: await rkeUp({ ...fleet, plan }, settings, from, context),
      };
      await keepOnNodes(result, { ...fleet, plan }, context);
      return result;
    });
  };

  const { plan } = fleet;
  const rebuilt = rebuiltNodes(fleet, current);
  const survivors = {
    ...plan,
    nodes: plan.nodes.filter(({ name }) => current?.instances[name] === instanceOf(fleet, name)),
  };
  if (!current || nodesIn(survivors, "etcd").length === 0) {
    if (current) warn(context, "No etcd node is left of the cluster, so a new and empty one takes its place.");
    current = await up(`Install Kubernetes ${plan.cluster.version} with rke`, plan, identity);
  } else if (rebuilt.length > 0) {
    requireQuorum(plan, survivors, current, rebuilt);
    // rke knows a node by its address, so it would take the new machine for the member that it has replaced.
    current = await up(`Take ${rebuilt.join(", ")} out of the cluster`, survivors, current.rke);
    current = await up(`Join ${rebuilt.join(", ")} to the cluster`, plan, current.rke);
  } else if (
    current.digest !== digestOf(clusterSettings(plan, nic)) ||
    (await missingContainers(fleet, context)).length
  ) {
    current = await up("Update the cluster with rke", plan, current.rke);
  }
  return { state: JSON.stringify(current), kubeconfig: kubeconfigOf(current.rke, fleet) };
}

/**
 * A run that fails or is killed leaves no trace in our state. So a first install starts again on the path for new
 * clusters, with the same certificates; rke's own half-written state would wait for nodes that cannot become Ready.
 */
function rkeUp(fleet: Fleet, settings: ClusterSettings, from: RkeState, context: Context): Promise<RkeState> {
  return withWorkspace(fleet.plan.name, "rke", (workspace) =>
    withAccess(fleet, workspace, async (access) => {
      await workspace.write(CLUSTER_FILE, renderClusterFile(settings, access));
      await workspace.write(STATE_FILE, JSON.stringify(throughBastion(from, access)));
      // Preflight has tried every port, on the host network. rke tries four, through ports that Docker publishes.
      await runRke(["up", "--disable-port-check"], fleet.plan, workspace, context);
      return parseRkeState(await workspace.read(STATE_FILE));
    }),
  );
}

function instanceOf(fleet: Fleet, name: string): string {
  return fleet.machines.find((machine) => machine.name === name)?.instanceId ?? "";
}

function rebuiltNodes(fleet: Fleet, current: Installed | undefined): string[] {
  const names = clusterNodes(fleet.plan).map((node) => node.name);
  return names.filter(
    (name) => current && name in current.instances && current.instances[name] !== instanceOf(fleet, name),
  );
}

function requireQuorum(plan: Plan, survivors: Plan, current: Installed, rebuilt: string[]): void {
  const members = nodesIn(plan, "etcd").filter((node) => node.name in current.instances).length;
  const hasQuorum = nodesIn(survivors, "etcd").length > members / 2;
  if (hasQuorum && nodesIn(survivors, "controlplane").length > 0) return;
  throw new LabError({
    category: "install",
    code: "rke.cannot-rejoin",
    subject: rebuilt.join(", "),
    message: `${rebuilt.join(", ")} had to be rebuilt, and the other nodes have no ${hasQuorum ? "control plane" : "etcd quorum"}.`,
    fix: "Run `labwright recreate`, which deletes the lab's data.",
  });
}
