import type { Context } from "../../contracts/events.js";
import { clusterNodes } from "../../contracts/plan.js";
import type { Fleet } from "../../lab/lab.js";
import { withWorkspace } from "../../lab/workspace.js";
import { withAccess, withLogins } from "./access.js";
import { type ClusterSettings, renderClusterFile } from "./cluster-file.js";
import { runRke } from "./program.js";
import { parseRkeState, type RkeState } from "./state.js";

export const CLUSTER_FILE = "cluster.yml";
export const STATE_FILE = "cluster.rkestate";

export interface Cluster {
  fleet: Fleet;
  settings: ClusterSettings;
  state: RkeState;
}

/** Runs a command of rke on the cluster, and returns the state that it leaves. */
export function runOn({ fleet, settings, state }: Cluster, args: string[], context: Context): Promise<RkeState> {
  return withWorkspace(fleet.plan.name, "rke", (workspace) =>
    withAccess(fleet, state, workspace, context.signal, async (access, onMessage) => {
      await workspace.write(CLUSTER_FILE, renderClusterFile(settings, access));
      await workspace.write(STATE_FILE, JSON.stringify(withLogins(state, access)));
      const hosts = clusterNodes(fleet.plan).map(({ name }) => fleet.hosts.get(name));
      await runRke(args, fleet.plan, workspace, context, { hosts, onMessage });
      return parseRkeState(await workspace.read(STATE_FILE));
    }),
  );
}
