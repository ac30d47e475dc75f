import { z } from "zod";
import type { Verdict } from "../../contracts/check.js";
import { count, listOf } from "../../contracts/phrases.js";
import type { KubernetesApi } from "../../kubernetes/api.js";
import { attempt, type Failure, isFailure } from "../../kubernetes/observation.js";
import { type Gate, runningPods, type World } from "../gate.js";
import { answerIn, askPod, podServer } from "../probe/calls.js";
import { fail, failOn, type Fault, faultsOf, pass } from "../verdicts.js";

const DNS_SLICES =
  "/apis/discovery.k8s.io/v1/namespaces/kube-system/endpointslices?labelSelector=kubernetes.io/service-name%3D";

const endpointSchema = z.object({ conditions: z.object({ ready: z.boolean().default(true) }) });
const sliceSchema = z.object({ endpoints: z.array(endpointSchema).nullish() });

export interface DnsObservation {
  service: { name: string; address: string };
  /** The Service in front of the DNS pods, if it is not kube-dns. */
  dnsName?: string;
  readyEndpoints: number | Failure;
  /** What nslookup printed in each node's pod. */
  lookups: { node: string; output: string | Failure }[];
}

export type PodLookups = Pick<DnsObservation, "service" | "lookups">;

export const dnsService: Gate<DnsObservation> = {
  id: "dns.service",
  needs: ["network.pods"],
  settleSeconds: 8,

  async observe(world, signal) {
    const { dnsName } = world.fleet.plan.cluster;
    const [found, readyEndpoints] = await Promise.all([
      lookUpFromPods(world, signal),
      attempt(countEndpoints(world.api, dnsName, signal)),
    ]);
    return { ...found, dnsName, readyEndpoints };
  },

  judge({ service, dnsName = "kube-dns", readyEndpoints, lookups }) {
    const faults = lookupFaults({ service, lookups });
    if (faults.length === 0) return allResolve(lookups);
    if (faults.length < lookups.length) {
      const nodes = listOf(faults.map(({ node }) => node));
      return failOn(faults, `Check kube-proxy on ${nodes}, and that every pod behind kube-system/${dnsName} answers.`);
    }
    const state = isFailure(readyEndpoints)
      ? `could not be read (${readyEndpoints.error})`
      : `has ${count(readyEndpoints, "ready endpoint")}`;
    const action = readyEndpoints === 0 ? "Bring the DNS pods back" : "Check kube-proxy, and the log of the DNS pods";
    return fail(
      [],
      `No pod can resolve names: the service kube-system/${dnsName} ${state}; ${faults[0]?.problem}`,
      `${action}: \`labwright kubectl -- -n kube-system get deployments,pods -l k8s-app=kube-dns\`.`,
    );
  },
};

export async function lookUpFromPods(world: World, signal: AbortSignal): Promise<PodLookups> {
  const { fleet, probe } = world;
  const [service, pods] = await Promise.all([probe.service(signal), runningPods(world, signal)]);
  const lookups = pods.map(async ({ node, address }) => {
    const server = podServer(fleet.hosts.get(node), address);
    return { node, output: await attempt(askPod(server, [probe.nonce, "resolve", service.name], signal)) };
  });
  return { service, lookups: await Promise.all(lookups) };
}

export function lookupFaults({ service, lookups }: PodLookups): Fault[] {
  return faultsOf(lookups, ({ output }) => {
    const got = isFailure(output) ? output.error : answerIn(output);
    return got === service.address ? undefined : `expected ${service.address} for ${service.name}, got: ${got}`;
  });
}

export function allResolve(lookups: PodLookups["lookups"]): Verdict {
  return pass(`Pods on ${count(lookups.length, "node")} resolve a new Service's name`);
}

async function countEndpoints(api: KubernetesApi, name: string | undefined, signal: AbortSignal): Promise<number> {
  const { items } = await api.list(DNS_SLICES + (name ?? "kube-dns"), sliceSchema, signal);
  return items.flatMap(({ endpoints }) => endpoints ?? []).filter(({ conditions }) => conditions.ready).length;
}
