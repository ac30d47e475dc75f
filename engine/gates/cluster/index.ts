import type { Plan } from "../../contracts/plan.js";
import { apiEndpoint, apiReady, apiVip } from "./api.js";
import { dnsRecords } from "../../distros/okd/gates/dns-records.js";
import { dnsService } from "./dns-service.js";
import { etcdMembers } from "./etcd-members.js";
import { ingressResponse, ingressUrl } from "./ingress.js";
import { networkPods } from "./network-pods.js";
import { networkProbe } from "./network-probe.js";
import { nodesReady } from "./nodes-ready.js";
import { apiOperators, apiVersion } from "../../distros/okd/gates/operators.js";
import { apiRevisions, etcdRevisions } from "../../distros/okd/gates/revisions.js";
import { ingressController, routeResponse, routeUrl } from "../../distros/openshift/gates.js";
import type { Gate } from "../gate.js";

/** Those that need the probe's pods. */
export const PROBE_GATES = [networkProbe, networkPods, dnsService, ingressResponse, ingressUrl].map(({ id }) => id);

/** Each comes after the gates that it needs. */
export function gatesOf({ cluster: { openshift } }: Plan): Gate[] {
  const withOperators = (...gates: Gate[]): Gate[] => (openshift?.vips ? gates : []);
  return [
    ...[etcdMembers, ...withOperators(etcdRevisions)],
    ...[apiReady, ...withOperators(apiRevisions, apiVip), apiEndpoint, ...withOperators(apiVersion, apiOperators)],
    ...[nodesReady, networkProbe, networkPods, dnsService, ...withOperators(dnsRecords, ingressController)],
    ...(openshift ? [routeResponse, routeUrl] : [ingressResponse, ingressUrl]),
  ];
}

/** The named gates, and all that they need. */
export function withNeeds(gates: Gate[], ids: string[]): Gate[] {
  const wanted = new Set(ids);
  for (const { id, needs } of gates.toReversed()) if (wanted.has(id)) for (const need of needs) wanted.add(need);
  return gates.filter(({ id }) => wanted.has(id));
}
