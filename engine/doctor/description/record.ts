// The description of the lab from when its gates last passed in `up`.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { pickBy } from "es-toolkit";
import { z } from "zod";
import { loadDistro } from "../../catalogue.js";
import { messageOf } from "../../contracts/error.js";
import { warn, type Context } from "../../contracts/events.js";
import { withApi } from "../../kubernetes/api.js";
import { home } from "../../lab/home.js";
import type { Lab } from "../../lab/lab.js";
import { writePrivate } from "../../workstation/private-file.js";
import { partSchema, type Description } from "./description.js";
import { describeLab } from "./index.js";
import { digestOf } from "./secrecy.js";

const recordSchema = z.object({
  format: z.literal(1),
  takenAt: z.iso.datetime(),
  /** A digest of the plan that it was healthy with, and each node's instance ID. */
  plan: z.string(),
  instances: z.record(z.string(), z.string()),
  nodes: z.record(z.string(), partSchema),
  cluster: partSchema.optional(),
});

export type HealthRecord = Description & { takenAt: string };

/** The lab is up whether this works or not. */
export async function recordHealth(lab: Lab, context: Context): Promise<void> {
  const { plan, machines, kubeconfig } = lab;
  if (kubeconfig === undefined) return;
  try {
    const { layout } = (await loadDistro(plan.cluster.kind)).connect;
    const description = await withApi({ ...lab, kubeconfig }, (api, fleet) =>
      describeLab({ fleet, layout, api }, { withFlaws: false }, context.signal),
    );
    context.signal.throwIfAborted();
    const instances = Object.fromEntries(machines.map(({ name, instanceId = "" }) => [name, instanceId]));
    const record = { format: 1, takenAt: new Date().toISOString(), plan: planDigest(lab), instances, ...description };
    writePrivate(home.health(plan.name), JSON.stringify(record));
  } catch (error) {
    context.signal.throwIfAborted();
    rmSync(home.health(plan.name), { force: true });
    warn(context, `The healthy lab was not recorded, so the doctor cannot tell what changes: ${messageOf(error)}`);
  }
}

/** Neither, for a lab that never had one. A machine that was rebuilt since is left out. */
export function readRecord(lab: Lab): { record?: HealthRecord; warning?: string } {
  const path = home.health(lab.plan.name);
  if (lab.kubeconfig === undefined || !existsSync(path)) return {};
  let found: z.infer<typeof recordSchema>;
  try {
    found = recordSchema.parse(JSON.parse(readFileSync(path, "utf8")));
  } catch {
    return { warning: `The record of the healthy lab, ${path}, is damaged or from another version of Labwright` };
  }
  if (found.plan !== planDigest(lab))
    return { warning: "The record of the healthy lab is older than the last change to its nodes or its cluster" };
  const isSame = (name: string): boolean =>
    lab.machines.some(
      ({ instanceId = "", ...machine }) => machine.name === name && instanceId === found.instances[name],
    );
  const nodes = pickBy(found.nodes, (_part, name) => isSame(name)) as Description["nodes"];
  return { record: { takenAt: found.takenAt, nodes, cluster: found.cluster } };
}

/** A checkpoint carries its record. Without one at `from`, there is none at `to`. */
export function copyRecord(from: string, to: string): void {
  if (existsSync(from)) writePrivate(to, readFileSync(from));
  else rmSync(to, { force: true });
}

/** After these change, an installer rewrites too much for the rest to tell anything. */
function planDigest({ plan: { cluster, nodes } }: Lab): string {
  return digestOf(JSON.stringify([cluster.kind, cluster.version, nodes.map(({ name, roles }) => [name, roles])]));
}
