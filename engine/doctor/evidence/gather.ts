import type { NodeLayout } from "../../contracts/node-layout.js";
import { type NodePlan, nodesIn } from "../../contracts/plan.js";
import type { Distro } from "../../distros/distro.js";
import { observeEtcd } from "../../gates/cluster/etcd-members.js";
import { apiServers, KubernetesApi } from "../../kubernetes/api.js";
import { inTime } from "../../kubernetes/deadline.js";
import type { Credentials } from "../../kubernetes/http.js";
import { attempt, type Failure, isFailure } from "../../kubernetes/observation.js";
import { observeCluster } from "./cluster.js";
import { type ClusterEvidence, type Evidence, examinedNodes, type LabOutline, type NodeEvidence } from "./evidence.js";
import { probeMesh } from "./mesh.js";
import { examine, identify, type Visit } from "./node.js";
import type { Reached } from "./reach.js";
import { learnSecrets, scrub } from "./scrub.js";

export interface Inquiry {
  purpose: Evidence["purpose"];
  /** From `reachFleet`. */
  reached: Reached;
  layout: NodeLayout;
  /** Absent where the lab has no cluster. */
  distro?: Distro;
  lab: LabOutline;
  /** For the API. Only the doctor asks for them. */
  credentials(): Promise<Credentials>;
}

// API servers keep sending requests to a frozen etcd member for most of a minute, and each of those hangs.
const API_SECONDS_BESIDE_DEAD_NODE = 6;

/** Looks at all nodes side by side. What cannot be seen is noted in its place, and only an interruption throws. */
export async function gatherEvidence(inquiry: Inquiry, signal: AbortSignal): Promise<Evidence> {
  const { purpose, reached, layout, distro, lab } = inquiry;
  const { fleet, contacts, workstation } = reached;
  const takenAt = new Date().toISOString();
  learnSecrets([fleet.plan, fleet.machines]);

  const visits = examinedNodes(lab).flatMap((node) => {
    const contact = contacts.get(node.name);
    if (!contact || isFailure(contact)) return [];
    const user = fleet.machines.find(({ name }) => name === node.name)?.login.user ?? "root";
    const [host, { stopwatch }] = [fleet.hosts.get(node.name), contact];
    const visit: Visit = { plan: fleet.plan, layout, node, host, user, stopwatch };
    return [{ visit, contact, identity: identify(visit, signal) }];
  });
  const nodes = visits.map(async ({ visit, contact, identity }): Promise<[string, NodeEvidence]> => {
    const rest = purpose === "admission" ? undefined : await examine(visit, { withLogs: purpose === "doctor" }, signal);
    const { said, certificates } = await identity;
    const { clock, answerSeconds, stopwatch } = contact;
    const facts = { user: visit.user, clock, answerSeconds, slow: stopwatch.slow, certificates, ...rest };
    return [visit.node.name, { ...facts, said: { ...contact.said, ...said, ...rest?.said } }];
  });
  const lost = [...contacts].filter((entry): entry is [string, Failure] => isFailure(entry[1]));

  const mesh = async (): Promise<Evidence["mesh"]> => {
    const fit = visits.map(async ({ visit, identity }) =>
      isSafeToProbe(visit.node, (await identity).said.addresses) ? [visit] : [],
    );
    const bindUnless = purpose === "preflight" ? layout.caFile : undefined;
    return probeMesh({ visits: (await Promise.all(fit)).flat(), ports: lab.ports, bindUnless }, signal);
  };
  const members = purpose === "doctor" && nodesIn(fleet.plan, "etcd").length > 0 ? distro?.connect.etcd : undefined;
  const [found, probed, etcd, cluster, ofDistro] = await Promise.all([
    Promise.all(nodes),
    purpose === "admission" ? undefined : attempt(mesh()),
    members && attempt(observeEtcd(fleet, members, signal)),
    members && attempt(readCluster(inquiry, signal)),
    members && distro?.doctor?.observe(fleet, signal),
  ]);
  await Promise.all(visits.map(({ visit }) => visit.stopwatch.confirm(signal)));
  signal.throwIfAborted();
  return scrub({
    format: 2,
    purpose,
    takenAt,
    lab,
    workstation,
    nodes: Object.fromEntries<NodeEvidence | Failure>([...found, ...lost]),
    mesh: probed,
    etcd,
    cluster,
    ...ofDistro,
  });
}

/** An internal address that its node does not have may be a stranger's. The node's own address has taken our login. */
function isSafeToProbe({ address, internalAddress }: NodePlan, addresses: string | Failure | undefined): boolean {
  return internalAddress === address || (typeof addresses === "string" && addresses.includes(` ${internalAddress}/`));
}

async function readCluster(
  { reached: { fleet, hasLostNode }, ...inquiry }: Inquiry,
  signal: AbortSignal,
): Promise<ClusterEvidence> {
  const api = new KubernetesApi(apiServers(fleet, await inquiry.credentials()));
  try {
    if (!hasLostNode) return await observeCluster(api, fleet, signal);
    const limit = { seconds: API_SECONDS_BESIDE_DEAD_NODE, signal, overrun: "the API did not answer" };
    return await inTime(limit, (signal) => observeCluster(api, fleet, signal));
  } finally {
    api.close();
  }
}
