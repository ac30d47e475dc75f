// etcd snapshots and certificates, for a cluster that we installed.
import { loadDistro } from "../engine/catalogue.js";
import { refusal } from "../engine/contracts/error.js";
import { type Context, runTask } from "../engine/contracts/events.js";
import { nameOfNow, requirePlainName } from "../engine/contracts/names.js";
import { clusterNodes } from "../engine/contracts/plan.js";
import type { Distro, EtcdSnapshot, InstalledFleet } from "../engine/distros/distro.js";
import { sideBySide } from "../engine/host/side-by-side.js";
import { waitForHost } from "../engine/host/wait.js";
import { withFleet } from "../engine/lab/fleet.js";
import { type Lab, requireCluster, requireSettled } from "../engine/lab/lab.js";
import { markFinished, markUnfinished, refuseWhileUnfinished } from "../engine/lab/unfinished.js";
import { describeLosses } from "../engine/lifecycle/changes.js";
import { offerChoices } from "../engine/spec/suggest.js";
import type { Confirm } from "./confirm.js";
import { inTurn } from "./own-lab.js";
import { type LabSummary, updateAs } from "./update.js";

export function listSnapshots(file: string, context: Context): Promise<EtcdSnapshot[]> {
  return using("snapshots", file, context, (store, fleet) => store.list(fleet, context));
}

export async function saveSnapshot(file: string, wanted: string | undefined, context: Context): Promise<EtcdSnapshot> {
  const name = wanted ?? nameOfNow();
  requirePlainName(name, "a snapshot");
  return using("snapshots", file, context, async (store, fleet) => {
    refuseWhileUnfinished(fleet.plan.name);
    // Its files would pass for those of the new one.
    if ((await store.list(fleet, context)).some((snapshot) => snapshot.name === name))
      throw refusal("snapshot.exists", `There is a snapshot called ${name} already.`, "Choose another name.");
    const task = { phase: "upkeep", title: `Save the etcd snapshot ${name}` } as const;
    return runTask(context, task, (context) => store.save(fleet, name, context));
  });
}

export async function restoreSnapshot(
  file: string,
  name: string,
  confirm: Confirm,
  context: Context,
): Promise<LabSummary> {
  requirePlainName(name, "a snapshot");
  return using("snapshots", file, context, async (store, fleet, deployed) => {
    const { plan } = fleet;
    refuseWhileUnfinished(plan.name, "etcd restore");
    await requireEveryNode(fleet, context);
    const snapshots = await store.list(fleet, context);
    const snapshot = snapshots.find((found) => found.name === name);
    if (!snapshot) {
      const names = snapshots.map((found) => found.name);
      const fix = names.length > 0 ? offerChoices(name, names) : "`labwright etcd snapshot` saves one.";
      throw refusal("snapshot.unknown", `No etcd node has a whole snapshot called ${name}.`, fix);
    }
    // After an `up` that failed, the lab goes back to the last plan that was installed.
    const losses = describeLosses(deployed.plan, plan);
    await confirm(
      `This takes the cluster's objects back to ${snapshot.savedAt}. All changes to them since are lost.${losses ? ` ${losses}` : ""}`,
    );
    markUnfinished(plan.name, `etcd restore ${name}`);
    const task = { phase: "upkeep", title: `Restore the etcd snapshot ${name}` } as const;
    await runTask(context, task, (context) => store.restore(fleet, name, context));
    markFinished(plan.name);
    return updateAs(plan, file, context);
  });
}

/** With no services, all of them. */
export function rotateCertificates(
  file: string,
  services: string[],
  context: Context,
): Promise<LabSummary & { rotated: string[] }> {
  return using("certificates", file, context, async (certificates, fleet, deployed) => {
    refuseWhileUnfinished(fleet.plan.name);
    requireSettled(deployed);
    const unknown = services.find((service) => !certificates.services.includes(service));
    if (unknown !== undefined)
      throw refusal(
        "service.unknown",
        `The cluster has no service ${unknown}.`,
        offerChoices(unknown, certificates.services),
      );
    await requireEveryNode(fleet, context);
    const rotated = await runTask(context, { phase: "upkeep", title: "Rotate the certificates" }, (context) =>
      certificates.rotate(fleet, services, context),
    );
    return { ...(await updateAs(fleet.plan, file, context)), rotated };
  });
}

function using<Name extends "snapshots" | "certificates", T>(
  capability: Name,
  file: string,
  context: Context,
  work: (able: NonNullable<Distro[Name]>, fleet: InstalledFleet, deployed: Lab) => Promise<T>,
): Promise<T> {
  return inTurn(file, context, async (deployed) => {
    const { name, cluster } = deployed.plan;
    if (cluster.byHand)
      throw refusal("lab.by-hand", `The cluster of ${name} is installed by hand.`, "Use `rke etcd` or `rke cert`.");
    const installation = requireCluster(deployed);
    const able = (await loadDistro(cluster.kind))[capability];
    if (!able) {
      const fix = "Use that installer's own commands on a node, or `labwright checkpoint`.";
      throw refusal("distro.unable", `This verb is for clusters of rke, and ${name} has ${cluster.kind}.`, fix);
    }
    return withFleet(installation, (fleet) => work(able, { ...fleet, state: installation.state }, deployed));
  });
}

/** The installer would leave out a node that does not answer. */
async function requireEveryNode({ plan, hosts }: InstalledFleet, context: Context): Promise<void> {
  await sideBySide(clusterNodes(plan), ({ name }) => waitForHost(hosts.get(name), context, 5, { patient: false }));
}
