import type { DistroGates, Gate } from "../gate.js";
import { apiAggregated } from "./aggregated.js";
import { apiEndpoint, apiReady } from "./api.js";
import { workloadDeployment } from "./deployment.js";
import { dnsService } from "./dns-service.js";
import { etcdMembers } from "./etcd-members.js";
import { ingressResponse, ingressUrl } from "./ingress.js";
import { networkPods } from "./network-pods.js";
import { networkProbe } from "./network-probe.js";
import { nodesReady } from "./nodes-ready.js";
import { apiObjects, apiTokens } from "./objects.js";

/** Those that need the probe's pods. */
export const PROBE_GATES = [networkProbe, networkPods, dnsService, ingressResponse, ingressUrl].map(({ id }) => id);

/** The others that create something. */
export const WRITING_GATES = [apiTokens, apiObjects, workloadDeployment].map(({ id }) => id);

const GATES: Gate[] = [
  ...[etcdMembers, apiReady, apiEndpoint, nodesReady],
  ...[networkProbe, networkPods, dnsService, ingressResponse, ingressUrl],
  ...[apiAggregated, apiTokens, apiObjects, workloadDeployment],
];

/** Each comes after the gates that it needs. */
export function gatesWith({ own = {}, replacing = [] }: Partial<DistroGates> = {}): Gate[] {
  return GATES.flatMap((gate) => [replacing.find(({ id }) => id === gate.id) ?? gate, ...(own[gate.id] ?? [])]);
}

/** The named gates, and all that they need. */
export function withNeeds(gates: Gate[], ids: string[]): Gate[] {
  const wanted = new Set(gates.map(({ id }) => id).filter((id) => ids.some((one) => `${id}.`.startsWith(`${one}.`))));
  for (const { id, needs } of gates.toReversed()) if (wanted.has(id)) for (const need of needs) wanted.add(need);
  return gates.filter(({ id }) => wanted.has(id));
}
