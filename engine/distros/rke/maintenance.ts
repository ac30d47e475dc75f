import type { Context } from "../../contracts/events.js";
import { clusterNodes } from "../../contracts/plan.js";
import { overlayInterface } from "../../lab/overlay-interface.js";
import { sideBySide } from "../../host/side-by-side.js";
import type { Certificates, InstalledFleet, Snapshots } from "../distro.js";
import { clusterSettings } from "./cluster-file.js";
import { CERTIFICATES, certificatesIn } from "./node-layout.js";
import { type Cluster, runOn } from "./run.js";
import { listSnapshots, partly, restoreSnapshot, saveSnapshot } from "./snapshots.js";
import { currentState, type Installed, keepOnNodes, type RkeState } from "./state.js";

export const snapshots: Snapshots = {
  list: listSnapshots,
  save: async (fleet, name, context) => saveSnapshot(await clusterOf(fleet, context), name, context),
  async restore(fleet, name, context) {
    const cluster = await clusterOf(fleet, context);
    await keep(cluster, await restoreSnapshot(cluster, name, context), context);
  },
};

export const certificates: Certificates = {
  services: ["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet", "kube-proxy"],

  async rotate(fleet, services, context) {
    const cluster = await clusterOf(fleet, context);
    const flags = services.flatMap((service) => ["--service", service]);
    const state = await runOn(cluster, ["cert", "rotate", ...flags], context);
    await keep(cluster, state, context);

    const old = certificatesIn(cluster.state).others;
    const renewed = Object.entries(certificatesIn(state).others).filter(([name, pem]) => pem !== old[name]);
    const again = "Repair the cause, and run `labwright certificates rotate` again.";
    if (renewed.length === 0) throw partly([], "no certificate has changed", again);
    // A node holds only those that its roles need.
    const stale = await sideBySide(clusterNodes(fleet.plan), async ({ name: node }) => {
      for (const [name, pem] of renewed) {
        const held = await fleet.hosts.get(node).readFile(`${CERTIFICATES}/${name}.pem`, { signal: context.signal });
        if (held !== undefined && held.trim() !== pem.trim()) return [node];
      }
      return [];
    });
    if (stale.flat().length > 0) throw partly(stale.flat(), "still has old certificates", again);
    return renewed.map(([name]) => name);
  },
};

async function clusterOf(fleet: InstalledFleet, context: Context): Promise<Cluster & { current: Installed }> {
  const [current, nic] = await Promise.all([currentState(fleet, context), overlayInterface(fleet, context)]);
  return { fleet, settings: clusterSettings(fleet.plan, nic), state: current.rke, current };
}

function keep({ fleet, current }: Cluster & { current: Installed }, rke: RkeState, context: Context): Promise<void> {
  return keepOnNodes({ ...current, serial: current.serial + 1, rke }, fleet, context);
}
