// What the Assisted Service on the first node says of the install, and which of that is the end of it.
import { z } from "zod";
import { KnownCause } from "../../contracts/cause.js";

const validationSchema = z.object({ id: z.string(), status: z.string(), message: z.string() });
// JSON within JSON, by category.
const validations = z
  .string()
  .nullish()
  .transform((text) => (text ? (JSON.parse(text) as unknown) : {}))
  .pipe(z.record(z.string(), z.array(validationSchema).nullable()))
  .transform((categories) => Object.values(categories).flatMap((found) => found ?? []));
const standing = { status: z.string(), status_info: z.string().default(""), validations_info: validations };
const hostSchema = z.object({
  ...standing,
  id: z.string(),
  requested_hostname: z.string().optional(),
  progress: z.object({ current_stage: z.string().optional() }).nullish(),
});
export const clustersSchema = z.array(
  z.object({
    ...standing,
    hosts: z
      .array(hostSchema)
      .nullish()
      .transform((hosts) => hosts ?? []),
  }),
);
export type Cluster = z.output<typeof clustersSchema>[number];

/** These follow from the VM or from the zone, and not from how far the host has come. */
const LASTING: Record<string, string> = {
  "has-min-cpu-cores": "Raise size.cpus",
  "has-cpu-cores-for-role": "Raise size.cpus",
  "has-min-memory": "Raise size.memory",
  "has-memory-for-role": "Raise size.memory",
  "has-min-valid-disks": "Raise size.disk",
  "vsphere-disk-uuid-enabled": "Set disk.EnableUUID to TRUE in the VM's advanced settings, restart it",
  "dns-wildcard-not-configured": "Remove the wildcard record above the cluster's domain",
  "sufficient-installation-disk-speed": "Move the VM to a faster datastore",
};
const AGAIN = "and run `labwright up`, which follows the install on.";

export interface FailedValidation {
  /** Absent for the cluster's own. */
  node?: string;
  id: string;
  message: string;
}

export function failedValidations(cluster: Cluster): FailedValidation[] {
  const waiting = [{ ...cluster, node: undefined }, ...cluster.hosts.map((host) => ({ ...host, node: nameOf(host) }))];
  return waiting
    .filter(({ status }) => ["insufficient", "pending-for-input"].includes(status))
    .flatMap(({ node, validations_info }) =>
      validations_info.filter(({ status }) => status === "failure").map(({ id, message }) => ({ node, id, message })),
    );
}

export function isLasting({ id }: FailedValidation): boolean {
  return Object.hasOwn(LASTING, id);
}

/** The cluster's own validations fail while any host's do, so those come first. */
export function validationCause(failed: FailedValidation[]): KnownCause {
  const told = failed.some(({ node }) => node) ? failed.filter(({ node }) => node) : failed;
  const nodes = [...new Set(told.flatMap(({ node }) => node ?? []))];
  return new KnownCause("install", {
    id: "agent.validation",
    nodes,
    summary: `${nodes.join(", ") || "The cluster"}: fails the installer's validation ${[...new Set(told.map(({ id }) => id))].join(", ")}`,
    evidence: told.map(({ node, message }) => (node ? `${node}: ${message}` : message)),
    fix: [...new Set(told.map(({ id }) => `${LASTING[id] ?? "Repair what the installer names"}, ${AGAIN}`))].join("\n"),
  });
}

export function stoppageOf(cluster: Cluster): KnownCause | undefined {
  const isStopped = ({ status }: { status: string }): boolean =>
    ["error", "cancelled", "installing-pending-user-action"].includes(status);
  const stopped = cluster.hosts.filter(isStopped);
  if (stopped.length === 0 && !isStopped(cluster)) return undefined;
  // When one host fails, the service stops the others and says so.
  const first = stopped.filter(({ status_info }) => !status_info.includes("part of a cluster that failed"));
  const blamed = first.length > 0 ? first : stopped;
  const nodes = blamed.map(nameOf);
  const needsPerson = [cluster, ...blamed].some(({ status }) => status.endsWith("user-action"));
  return new KnownCause("install", {
    id: "agent.host-failed",
    nodes,
    summary: `${nodes.join(", ") || "The cluster"}: the install has stopped`,
    evidence: [
      ...blamed.map((host) => `${nameOf(host)} is ${host.status}: ${host.status_info}`),
      `The cluster is ${cluster.status}: ${cluster.status_info}`,
    ],
    fix: needsPerson
      ? `Make the VM boot from its disk, ${AGAIN}`
      : "Repair what the installer names, and run `labwright recreate`.",
  });
}

export function describe({ status_info, hosts }: Cluster): string {
  const stages = hosts.map((host) => `${nameOf(host)} ${host.progress?.current_stage || host.status}`);
  return [status_info, ...stages].join("; ");
}

function nameOf({ requested_hostname, id }: Cluster["hosts"][number]): string {
  return requested_hostname || id;
}
