import { createHash } from "node:crypto";
import { maxBy } from "es-toolkit";
import { z } from "zod";
import type { Context } from "../../contracts/events.js";
import type { Host } from "../../contracts/host.js";
import type { Fleet } from "../../lab/lab.js";
import type { InstalledFleet } from "../distro.js";

/** For root alone, and only on nodes that hold the cluster's keys anyway. */
export const STATE_ON_NODE = "/var/lib/labwright/rke-state.json";

const certificate = z.looseObject({ certificatePEM: z.string(), keyPEM: z.string() });
const rkeState = z.looseObject({
  desiredState: z.looseObject({
    certificatesBundle: z.looseObject({ "kube-ca": certificate, "kube-admin": certificate }),
  }),
});

const installed = z.object({
  format: z.literal(1),
  /** Counts finished runs of rke, so that the newest copy can be told. */
  serial: z.number(),
  /** Of the settings that rke last finished with. */
  digest: z.string(),
  /** The instance ID of each node's machine, or an empty string where it has none. */
  instances: z.record(z.string(), z.string()),
  rke: rkeState,
});

export type RkeState = z.output<typeof rkeState>;
export type Installed = z.output<typeof installed>;

/** Strict, because rke takes a state that it cannot read for none, and makes a new CA. */
export function parseRkeState(text: string): RkeState {
  return rkeState.parse(JSON.parse(text));
}

export function parseInstalled(text: string): Installed {
  return installed.parse(JSON.parse(text));
}

export function digestOf(settings: unknown): string {
  return createHash("sha256").update(JSON.stringify(settings)).digest("hex");
}

/** Pulumi saves a result only when the whole resource is done. This copy covers a kill before that. */
export async function keepOnNodes(state: Installed, fleet: Fleet, { signal }: Context): Promise<void> {
  const text = JSON.stringify(state);
  await Promise.all(keepers(fleet).map((host) => host.writeFile(STATE_ON_NODE, text, { mode: 0o600, signal })));
}

/**
 * The latest of the nodes' copies, else Pulumi's. The nodes get theirs first, so Pulumi's is newer only when they have
 * gone back to a checkpoint. Another cluster's, or a damaged one, does not count.
 */
export async function newestState(
  identity: RkeState,
  stored: Installed | undefined,
  fleet: Fleet,
  { signal }: Context,
): Promise<Installed | undefined> {
  const texts = await Promise.all(keepers(fleet).map((host) => host.readFile(STATE_ON_NODE, { signal })));
  const copies = texts.flatMap((text) => {
    try {
      return text === undefined ? [] : [parseInstalled(text)];
    } catch {
      return [];
    }
  });
  const ours = copies.filter((copy) => caOf(copy.rke) === caOf(stored?.rke ?? identity));
  return maxBy(ours, (copy) => copy.serial) ?? stored;
}

/** Of a cluster that has been installed. */
export async function currentState(fleet: InstalledFleet, context: Context): Promise<Installed> {
  const stored = parseInstalled(fleet.state);
  return (await newestState(stored.rke, stored, fleet, context)) ?? stored;
}

export function caOf(state: RkeState): string {
  return state.desiredState.certificatesBundle["kube-ca"].certificatePEM;
}

function keepers({ plan, hosts }: Fleet): Host[] {
  const nodes = plan.nodes.filter(({ roles }) => roles.includes("etcd") || roles.includes("controlplane"));
  return nodes.map((node) => hosts.get(node.name));
}
