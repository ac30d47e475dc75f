import { unescapeName } from "../client/names.js";
import { read, readAll, type ManagedObject, type Vcenter } from "../client/properties.js";
import type { Ref } from "../client/xml.js";
import type { VsphereSettings } from "../description.js";
import type { Findings } from "../findings.js";
import type { Datacenter } from "./datacenter.js";
import { listEntities, pick, withoutFolders } from "./lookup.js";

const HOST_PROPERTIES = [
  "name",
  "summary",
  "runtime.connectionState",
  "runtime.inMaintenanceMode",
  "datastore",
  "network",
];

export interface EsxiHost {
  ref: Ref;
  name: string;
  /** As `host:port`, where it takes uploads. */
  server: string;
  threads: number;
  memoryMiB: number;
  freeMemoryMiB: number;
  /** What guests see here: the cluster's mode, or with EVC off, all that the processor can do. */
  evcMode: string;
  /** The IDs of its datastores and networks. */
  reaches: string[];
}

/** A cluster, or a host that stands alone in a vCenter. */
export interface Cluster {
  ref: Ref;
  name: string;
  rootPool: Ref;
  /** Only those that can take a VM now. */
  hosts: EsxiHost[];
}

export interface Pool {
  ref: Ref;
  name: string;
  /** What is left under its memory limit, if it has one. */
  freeMemoryMiB?: number;
}

export async function findCluster(
  vcenter: Vcenter,
  datacenter: Datacenter,
  text: string | undefined,
  findings: Findings,
): Promise<Cluster | undefined> {
  const all = withoutFolders(await listEntities(vcenter, datacenter.hostFolder, ["ComputeResource"]));
  const entity = pick(all, { setting: "cluster", noun: "cluster", text, where: `in ${datacenter.name}` }, findings);
  const cluster = entity && (await read(vcenter, entity.ref, ["resourcePool", "host", "summary"]));
  if (!cluster) return undefined;
  const hosts = (await readAll(vcenter, cluster.refs("host"), HOST_PROPERTIES))
    .filter((host) => host.text("runtime.connectionState") === "connected" && !host.flag("runtime.inMaintenanceMode"))
    .map((host) => toHost(host, cluster.text("summary", "currentEVCModeKey")));
  const rootPool = cluster.ref("resourcePool");
  if (rootPool && hosts.length > 0) return { ref: entity.ref, name: entity.name, rootPool, hosts };
  const message = `The user sees no host in "${entity.name}" that is connected and out of maintenance mode.`;
  return findings.fail("capacity", "target.cluster", message, "Bring a host back, or name another cluster.");
}

export async function findPool(
  vcenter: Vcenter,
  cluster: Cluster,
  text: VsphereSettings["resourcePool"],
  findings: Findings,
): Promise<Pool | undefined> {
  if (text === undefined) return { ref: cluster.rootPool, name: cluster.name };
  const all = await listEntities(vcenter, cluster.ref, ["ResourcePool"]);
  const query = { setting: "resourcePool", noun: "resource pool", text, where: `in ${cluster.name}` };
  const entity = pick(all, query, findings);
  const pool = entity && (await read(vcenter, entity.ref, ["config.memoryAllocation", "runtime.memory"]));
  if (!pool) return undefined;
  const limit = Number(pool.text("config.memoryAllocation", "limit") || -1);
  const used = pool.number("runtime.memory", "overallUsage") / 2 ** 20;
  return { ref: entity.ref, name: entity.name, freeMemoryMiB: limit < 0 ? undefined : limit - used };
}

function toHost(host: ManagedObject, clusterMode: string): EsxiHost {
  const memoryMiB = host.number("summary", "hardware", "memorySize") / 2 ** 20;
  return {
    ref: host.self,
    name: unescapeName(host.text("name")),
    server: `${host.text("name")}:${host.number("summary", "config", "port") || 443}`,
    threads: host.number("summary", "hardware", "numCpuThreads"),
    memoryMiB,
    freeMemoryMiB: memoryMiB - host.number("summary", "quickStats", "overallMemoryUsage"),
    evcMode: clusterMode || host.text("summary", "maxEVCModeKey"),
    reaches: [...host.refs("datastore"), ...host.refs("network")].map(({ id }) => id),
  };
}
