import { loadDistro } from "../../catalogue.js";
import type { Fleet } from "../distro.js";
import { type Context, runTask } from "../../contracts/events.js";
import { snapshotBefore } from "../../contracts/names.js";
import { nodesIn, type Plan } from "../../contracts/plan.js";
import { runScript } from "../../host/commands.js";
import { withFleet } from "../../lab/lab.js";
import { BACKUPS } from "../../doctor/repairs/repair.js";

/** For a distro that keeps no snapshots of its own: one file, on the first etcd node that can save it. */
export async function snapshotForUpgrade(lab: Omit<Fleet, "hosts">, installed: Plan, context: Context): Promise<void> {
  const { maintenance, layout } = await loadDistro(lab.plan.cluster.kind);
  if (maintenance || installed.cluster.version === lab.plan.cluster.version) return;
  const path = `${BACKUPS}/${snapshotBefore(lab.plan)}.db`;
  const members = nodesIn(lab.plan, "etcd").filter(({ name }) => installed.nodes.some((node) => node.name === name));
  await runTask(context, { phase: "install", title: `Save the etcd snapshot ${path}` }, ({ signal }) =>
    withFleet(lab, async ({ hosts }) => {
      for (const node of members) {
        const script = `umask 077 && mkdir -p ${BACKUPS} && ${layout.snapshotEtcd(path, node.internalAddress)}`;
        try {
          return await runScript(hosts.get(node.name), script, [], { signal, timeoutSeconds: 600 });
        } catch (error) {
          if (node === members.at(-1)) throw error;
        }
      }
      return undefined;
    }),
  );
}
