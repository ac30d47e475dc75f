import { type Context, runTask } from "../../contracts/events.js";
import { snapshotBefore } from "../../contracts/names.js";
import { nodesIn, type Plan } from "../../contracts/plan.js";
import { BACKUPS } from "../../doctor/repairs/repair.js";
import { runScript } from "../../host/commands.js";
import { withFleet } from "../../lab/fleet.js";
import type { Lab } from "../../lab/lab.js";
import { layout } from "./node-layout.js";

/** One file, on the first etcd node that can save it. */
export async function snapshotForUpgrade(lab: Lab, installed: Plan, context: Context): Promise<void> {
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
