import { isEqual, once } from "es-toolkit";
import { type Context, runTask, warn } from "../../contracts/events.js";
import { snapshotBefore } from "../../contracts/names.js";
import { clusterNodes, kubeNameOf, nodesIn, type Plan } from "../../contracts/plan.js";
import { overlayInterface } from "../../lab/overlay-interface.js";
import { isGone } from "../../lab/removal.js";
import type { Fleet } from "../../lab/lab.js";
import { withWorkspace } from "../../lab/workspace.js";
import type { Installation, InstalledFleet, InstallRequest } from "../distro.js";
import { requireAddonFiles } from "./addon-files.js";
import { asInstalled, stateToAdopt } from "./adopt.js";
import { clusterSettings, renderClusterFile } from "./cluster-file.js";
import { kubeconfigOf } from "./kubeconfig.js";
import { builtIn, instancesOf, membershipOf, requireQuorum, without } from "./members.js";
import { missingContainers } from "./nodes.js";
import { runRke } from "./program.js";
import { CLUSTER_FILE, runOn, STATE_FILE } from "./run.js";
import { saveSnapshot } from "./snapshots.js";
import {
  currentState,
  digestOf,
  type Installed,
  keepOnNodes,
  newestState,
  parseInstalled,
  parseRkeState,
  type RkeState,
} from "./state.js";

export function createIdentity(plan: Plan, context: Context): Promise<string> {
  const adopted = stateToAdopt(plan);
  if (adopted) return Promise.resolve(adopted);
  return runTask(context, { phase: "install", title: "Make the cluster's certificates" }, (context) =>
    withWorkspace(plan.name, "rke", async (workspace) => {
      const nodes = Object.fromEntries(
        plan.nodes.map((node) => [kubeNameOf(plan, node.name), { user: plan.user, port: 22 }]),
      );
      await workspace.write(CLUSTER_FILE, renderClusterFile(clusterSettings(plan), { nodes }));
      // An empty state file means a new cluster. With none, rke would dial the nodes to look for one of version 0.1.
      await workspace.write(STATE_FILE, "");
      await runRke(["up", "--init"], plan, workspace, context);
      return JSON.stringify(parseRkeState(await workspace.read(STATE_FILE)));
    }),
  );
}

/**
 * A run that fails or is killed leaves no trace in our state. So a first install starts again on the path for new
 * clusters, with the same certificates; rke's own half-written state would wait for nodes that cannot become Ready.
 */
export async function install(fleet: Fleet, request: InstallRequest, context: Context): Promise<Installation> {
  const { plan } = fleet;
  const identity = parseRkeState(request.identity);
  const stored = request.previous === undefined ? undefined : parseInstalled(request.previous);
  let current = await newestState(identity, stored, fleet, context);
  const isAdopting = !current && builtIn(identity) !== undefined;
  if (isAdopting) current = await asInstalled(identity, fleet, context);
  const nic = await overlayInterface(fleet, context);
  const settings = clusterSettings(plan, nic);
  const preflight = once(async () => request.preflight?.());
  const task = async <T>(title: string, work: (context: Context) => Promise<T>): Promise<T> => {
    await preflight();
    return runTask(context, { phase: "install", title }, work);
  };
  const resultOf = (installed: Installed): Installation => ({
    state: JSON.stringify(installed),
    kubeconfig: kubeconfigOf(installed.rke, fleet),
  });
  const up = (title: string, state: RkeState): Promise<Installation> =>
    task(title, async (context) => {
      requireAddonFiles(plan.cluster.settings);
      const installed: Installed = {
        format: 1,
        serial: (current?.serial ?? 0) + 1,
        digest: digestOf(settings),
        instances: instancesOf(fleet),
        // Preflight has tried every port, on the host network. rke tries four, through ports that Docker publishes.
        rke: await runOn({ fleet, settings, state }, ["up", "--disable-port-check"], context),
      };
      await keepOnNodes(installed, fleet, context);
      return resultOf(installed);
    });

  const membership = current && membershipOf(fleet, current);
  if (!current || !membership || nodesIn(membership.survivors, "etcd").length === 0) {
    if (current) warn(context, "No etcd node is left of the cluster, so a new and empty one takes its place.");
    return up(`Install Kubernetes ${plan.cluster.version} with rke`, { ...identity, currentState: {} });
  }

  const { survivors, departures, release } = membership;
  const members = { ...fleet, plan: survivors };
  if (departures.length > 0) {
    requireQuorum(current, membership);
    const [names, kubeconfig] = [departures.map(({ name }) => name), kubeconfigOf(current.rke, fleet)];
    await task(`Take ${names.join(", ")} out of the cluster`, (context) =>
      request.dismiss(members, kubeconfig, departures, context),
    );
    current = without(current, names);
    await keepOnNodes(current, members, context);
  }
  if (current.digest === digestOf(settings) && (await missingContainers(fleet, context)).length === 0)
    return resultOf(current);

  if (release !== plan.cluster.release) {
    const name = snapshotBefore(plan);
    const cluster = { fleet: members, settings: clusterSettings(survivors, nic), state: current.rke };
    await task(`Save the etcd snapshot ${name}`, (context) => saveSnapshot(cluster, name, context));
    return up(`Upgrade to Kubernetes ${plan.cluster.version}`, current.rke);
  }
  if (isAdopting) return up("Adopt the cluster", current.rke);
  const joining = clusterNodes(plan).filter((node) => !survivors.nodes.some(({ name }) => name === node.name));
  const names = joining.map(({ name }) => name).join(", ");
  return up(names ? `Join ${names} to the cluster` : "Update the cluster with rke", current.rke);
}

export async function inspect(fleet: InstalledFleet, context: Context): Promise<string[]> {
  const stored = parseInstalled(fleet.state);
  const [missing, current] = await Promise.all([
    missingContainers(fleet, context),
    currentState(fleet, context).catch((error: unknown) => {
      if (!isGone(error)) throw error;
      return stored;
    }),
  ]);
  return [...missing, ...(isEqual(current, stored) ? [] : ["the nodes hold another state of rke"])];
}
