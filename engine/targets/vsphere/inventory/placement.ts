import type { Vcenter } from "../client/properties.js";
import type { VsphereSettings } from "../description.js";
import { Findings } from "../findings.js";
import { findCluster, findPool, type Cluster, type EsxiHost, type Pool } from "./compute.js";
import type { Datacenter } from "./datacenter.js";
import { findDatastore, type Datastore } from "./datastore.js";
import { findNetwork, type Network } from "./network.js";

/** Where new VMs go. */
export interface Placement {
  cluster: Cluster;
  pool: Pool;
  datastore: Datastore;
  network: Network;
  /** The cluster's hosts that reach both datastore and network, the one with most free memory first. */
  hosts: EsxiHost[];
}

/** As much as can be resolved, with a finding for each part that is missing. */
export async function surveyPlacement(
  vcenter: Vcenter,
  datacenter: Datacenter,
  settings: VsphereSettings,
  findings: Findings,
): Promise<Partial<Placement>> {
  const cluster = await findCluster(vcenter, datacenter, settings.cluster, findings);
  const pool = cluster && (await findPool(vcenter, cluster, settings.resourcePool, findings));
  const datastore = await findDatastore(vcenter, datacenter, settings.datastore, findings);
  const network = await findNetwork(vcenter, { datacenter, cluster }, settings.network, findings);
  return { cluster, pool, datastore, network, hosts: cluster && hostsWith(cluster, { datastore, network }, findings) };
}

export async function findPlacement(
  vcenter: Vcenter,
  datacenter: Datacenter,
  settings: VsphereSettings,
): Promise<Placement> {
  const findings = new Findings();
  const placement = await surveyPlacement(vcenter, datacenter, settings, findings);
  findings.throwIfFailed();
  return placement as Placement;
}

function hostsWith(
  cluster: Cluster,
  needed: Partial<Pick<Placement, "datastore" | "network">>,
  findings: Findings,
): EsxiHost[] | undefined {
  let hosts = cluster.hosts;
  for (const [setting, object] of Object.entries(needed)) {
    if (!object) continue;
    hosts = hosts.filter((host) => host.reaches.includes(object.ref.id));
    if (hosts.length > 0) continue;
    const message = `No usable host of "${cluster.name}" is attached to the ${setting} "${object.name}".`;
    return findings.fail("not-attached", `target.${setting}`, message, `Name a ${setting} that this cluster has.`);
  }
  return hosts.toSorted((one, other) => other.freeMemoryMiB - one.freeMemoryMiB);
}
