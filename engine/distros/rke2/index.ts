import { type Context, runTask } from "../../contracts/events.js";
import { clusterNodes } from "../../contracts/plan.js";
import { isGone } from "../../lab/removal.js";
import type { Fleet } from "../../lab/lab.js";
import { readRegistryCa } from "../../workstation/certificates.js";
import { revealAll } from "../../workstation/secrets.js";
import type { Distro } from "../distro.js";
import { ensureArtifacts, listImages } from "./artifacts.js";
import { newIdentity } from "./identity.js";
import { install } from "./install.js";
import { layout } from "./node-layout.js";
import { readNodeState } from "./node-state.js";
import { TLS } from "./paths.js";
import { remove } from "./remove.js";
import { snapshotForUpgrade } from "./upgrade.js";

export const distro: Distro = {
  install: {
    async prepare(plan, context) {
      revealAll([plan.cluster.settings, plan.proxy, plan.registry]);
      if (plan.registry?.caFile) readRegistryCa(plan.registry.caFile);
      const task = { phase: "setup", title: `Get RKE2 ${plan.cluster.release}` } as const;
      await runTask(context, task, (context) => ensureArtifacts(plan, context));
    },
    createIdentity: () => Promise.resolve(newIdentity()),
    run: install,
    inspect,
    images: listImages,
  },
  remove,
  connect: {
    // RKE2 keeps 2379 for gRPC, and has etcd serve HTTP on loopback alone.
    etcd: {
      address: "127.0.0.1",
      port: 2382,
      caFile: `${TLS}/etcd/server-ca.crt`,
      certFile: `${TLS}/etcd/client.crt`,
      keyFile: `${TLS}/etcd/client.key`,
    },
    layout,
  },
  beforeUpgrade: snapshotForUpgrade,
};

/** A stopped unit is not drift: someone may have stopped it on purpose, and the gates will say so. */
async function inspect({ plan, hosts }: Fleet, context: Context): Promise<string[]> {
  const phrases = clusterNodes(plan).map(async ({ name }) => {
    const state = await readNodeState(hosts.get(name), context).catch((error: unknown) => {
      if (!isGone(error)) throw error;
    });
    if (!state) return [];
    if (!state.hasProgram || !state.record) return [`${name} has no RKE2`];
    if (!state.record.applied) return [`${name} has not come up with its settings`];
    return state.edited.map((path) => `${name}: ${path} has been changed`);
  });
  return (await Promise.all(phrases)).flat();
}
