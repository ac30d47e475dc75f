// A checkpoint beside the lab as it is now.
import { createHash } from "node:crypto";
import { differenceBy, isEqual, omit, pick, union } from "es-toolkit";
import type { Machine } from "../../contracts/host.js";
import type { Plan } from "../../contracts/plan.js";
import { withoutValues } from "../../workstation/secrets.js";
import { movedNodes } from "../changes.js";
import type { Checkpoint } from "./records.js";

// They say how the lab is reached and judged, and nothing about what is on its disks.
const KEPT = ["target", "gates", "preflight", "terms", "warnings"] as const;

export interface Present {
  plan: Plan;
  /** Of the cluster that we have installed. */
  identity?: string;
}

export function digestOfIdentity(identity: string | undefined): string | undefined {
  return identity && createHash("sha256").update(identity).digest("hex");
}

/** Why the lab cannot go back to it, as a phrase; undefined if it can. `parts` are those that the target holds. */
export function flawOf(
  { id, plan: saved, cluster }: Checkpoint,
  { plan, identity }: Present,
  parts: { id: string; node: string }[],
): string | undefined {
  const lost = saved.nodes.find(({ name }) => !parts.some((part) => part.id === id && part.node === name));
  if (lost) return `its copy of ${lost.name} is gone`;
  const [moved] = movedNodes(saved, plan);
  if (moved) return `${moved.name} has been given another address or system since`;
  return cluster && cluster !== digestOfIdentity(identity) ? "its cluster has been removed since" : undefined;
}

export function hasSameMachines({ instances }: Checkpoint, machines: Machine[]): boolean {
  return isEqual(instances, instancesOf(machines));
}

export function instancesOf(machines: Machine[]): Checkpoint["instances"] {
  return Object.fromEntries(machines.map(({ name, instanceId = "" }) => [name, instanceId]));
}

/** The plan that the lab has once it is back there. */
export function planAfterReset({ plan: saved }: Checkpoint, now: Plan): Plan {
  return { ...omit(saved, KEPT), ...pick(now, KEPT), warnings: [] };
}

/** What going back would undo, a phrase each. */
export function changesSince({ plan: saved }: Checkpoint, now: Plan): string[] {
  const versions = (plan: Plan): Record<string, string | undefined> => ({
    Kubernetes: plan.cluster.version,
    Docker: plan.docker,
    Rancher: plan.addons?.rancher?.version,
  });
  const [then, today] = [versions(saved), versions(now)];
  const phrases = [
    ...now.nodes.flatMap((node) => {
      const old = saved.nodes.find(({ name }) => name === node.name);
      if (!old) return `${node.name} is new, and is removed`;
      return isEqual(old.roles, node.roles) ? [] : `${node.name} had the roles [${old.roles.join(", ")}]`;
    }),
    ...differenceBy(saved.nodes, now.nodes, ({ name }) => name).map(
      ({ name }) => `${name} was removed, and comes back`,
    ),
    ...Object.keys(then)
      .filter((name) => then[name] !== today[name])
      .map((name) => (then[name] ? `${name} was ${then[name]}` : `there was no ${name}`)),
  ];
  if (phrases.length > 0) return phrases;
  const [old, next] = [saved, withoutValues(now)].map((plan) => omit(plan, KEPT) as Record<string, unknown>);
  const keys = union(Object.keys(old ?? {}), Object.keys(next ?? {})).filter(
    (key) => !isEqual(old?.[key], next?.[key]),
  );
  return keys.length > 0 ? [`the settings of ${keys.join(", ")} were others`] : [];
}
