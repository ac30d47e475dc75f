// rke exits 0 when only some nodes have saved or restored a snapshot, so each node is looked at afterwards.
import { groupBy, sortBy } from "es-toolkit";
import { LabError } from "../../contracts/error.js";
import type { Context } from "../../contracts/events.js";
import { clusterNodes, nodesIn } from "../../contracts/plan.js";
import { runScript } from "../../host/commands.js";
import { sideBySide } from "../../host/side-by-side.js";
import type { Fleet } from "../../lab/lab.js";
import { valueAt } from "../../spec/paths.js";
import type { EtcdSnapshot } from "../distro.js";
import { layout } from "./node-layout.js";
import { missingContainers } from "./nodes.js";
import { type Cluster, runOn } from "./run.js";
import type { RkeState } from "./state.js";

const FOLDER = "/opt/rke/etcd-snapshots";
// A whole archive ends with the record that starts with these bytes.
const LIST = `cd ${FOLDER} 2>/dev/null || exit 0
for file in *.zip; do
  [ "$(tail -c 22 "./$file" 2>/dev/null | od -An -N4 -tx1 | tr -d ' ')" != 504b0506 ] || stat -c '%Y %s %n' -- "$file"
done`;
// A restore replaces the folder that holds it.
const WITNESS = `${layout.etcdData}/labwright-before-restore`;

export async function listSnapshots({ plan, hosts }: Fleet, { signal }: Context): Promise<EtcdSnapshot[]> {
  const copies = await sideBySide(nodesIn(plan, "etcd"), async ({ name: node }) => {
    const listing = await runScript(hosts.get(node), LIST, [], { signal });
    return [...listing.matchAll(/^(\d+) (\d+) (.+)\.zip$/gm)].map(([, seconds, bytes, name = ""]) => ({
      name,
      savedAt: new Date(Number(seconds) * 1000).toISOString(),
      bytes: Number(bytes),
      node,
    }));
  });
  const snapshots = Object.values(groupBy(copies.flat(), ({ name }) => `=${name}`)).flatMap((all) =>
    all.slice(0, 1).map(({ node, ...first }) => ({ ...first, nodes: all.map(({ node }) => node) })),
  );
  return sortBy(snapshots, ["savedAt", "name"]);
}

/** The name must be new. */
export async function saveSnapshot(cluster: Cluster, name: string, context: Context): Promise<EtcdSnapshot> {
  await runOn(cluster, ["etcd", "snapshot-save", "--name", name], context);
  const saved = (await listSnapshots(cluster.fleet, context)).find((snapshot) => snapshot.name === name);
  const lacking = nodesIn(cluster.fleet.plan, "etcd")
    .map((node) => node.name)
    .filter((node) => !saved?.nodes.includes(node));
  if (saved && lacking.length === 0) return saved;
  throw partly(lacking, `saved no whole snapshot ${name}`, "Check that etcd runs there, and that the disk has room.");
}

/** Keeps today's certificates. Those in the archive may have been rotated since. */
export async function restoreSnapshot(cluster: Cluster, name: string, context: Context): Promise<RkeState> {
  const { plan, hosts } = cluster.fleet;
  const options = { signal: context.signal, timeoutSeconds: 120 };
  const members = nodesIn(plan, "etcd").map((node) => hosts.get(node.name));
  await sideBySide(members, (host) => runScript(host, `mkdir -p ${layout.etcdData} && : >${WITNESS}`, [], options));
  const state = await runOn(cluster, ["etcd", "snapshot-restore", "--name", name, "--use-local-state"], context);

  const witnesses = await sideBySide(members, (host) => host.readFile(WITNESS, options));
  const untouched = members.filter((_, index) => witnesses[index] !== undefined).map((host) => host.name);
  const again = `Repair the cause, and run \`labwright etcd restore ${name}\` again.`;
  if (untouched.length > 0) throw partly(untouched, "still has the etcd data from before", again);
  const missing = await missingContainers(cluster.fleet, context);
  if (missing.length > 0) throw partly([], missing.join("; "), again);

  // rke has deleted the folder in which containerd watches for the pod network's settings.
  if (valueAt(cluster.settings, ["services", "kubelet", "extra_args", "container-runtime-endpoint"]))
    await sideBySide(clusterNodes(plan), (node) =>
      runScript(hosts.get(node.name), "systemctl try-restart containerd", [], options),
    );
  return state;
}

export function partly(nodes: string[], problem: string, fix: string): LabError {
  const subject = nodes.join(", ");
  return new LabError({
    category: "install",
    code: "rke.partial",
    subject: subject || "rke",
    message: `rke reported success, but ${[subject, problem].filter(Boolean).join(" ")}.`,
    fix,
  });
}
