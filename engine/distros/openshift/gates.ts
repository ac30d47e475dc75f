// The DNS and ingress gates of both generations of OKD, under the IDs that they have everywhere.
import { rootCertificates } from "node:tls";
import { z } from "zod";
import { count } from "../../contracts/phrases.js";
import { clusterNodes, nodesIn } from "../../contracts/plan.js";
import {
  allResolve,
  dnsService,
  lookupFaults,
  lookUpFromPods,
  type PodLookups,
} from "../../gates/cluster/dns-service.js";
import { ingressUrl, type IngressAnswer } from "../../gates/cluster/ingress.js";
import { isBehindBastion, type DistroGates, type Gate, type World } from "../../gates/gate.js";
import { expectNonce } from "../../gates/probe/calls.js";
import { NAMESPACE, probeMetadata, probeName } from "../../gates/probe/manifests.js";
import { failOn, faultsOf, pass } from "../../gates/verdicts.js";
import type { Server } from "../../kubernetes/http.js";
import { attempt, isFailure } from "../../kubernetes/observation.js";

const HTTPS_PORT = 443;
const INGRESS_CA = "/api/v1/namespaces/openshift-config-managed/configmaps/default-ingress-cert";
const caSchema = z.object({ data: z.object({ "ca-bundle.crt": z.string() }) });

/** With a VIP, every node asks it. Without one, each router is asked by the next node. */
const routeResponse: Gate<{ vip?: string; answers: Omit<IngressAnswer, "port">[] }> = {
  id: "ingress.response",
  needs: ["network.pods"],
  settleSeconds: 15,

  async observe(world, signal) {
    const { plan, hosts } = world.fleet;
    const vip = plan.cluster.openshift?.vips?.ingress;
    const router = await routerOf(world, signal);
    const names = clusterNodes(plan).map(({ name }) => name);
    const answers = nodesIn(plan, "ingress").map(async ({ name, internalAddress }) => {
      const from = vip ? name : (names[(names.indexOf(name) + 1) % names.length] ?? name);
      const server = { ...router, from: hosts.get(from), address: vip ?? internalAddress };
      const answer = await attempt(expectNonce(server, world.probe.nonce, signal, router.servername));
      return { node: name, from, ...(isFailure(answer) && answer) };
    });
    return { vip, answers: await Promise.all(answers) };
  },

  judge({ vip, answers }) {
    const where = vip ?? `port ${HTTPS_PORT}`;
    const faults = faultsOf(answers, ({ from, error }) => {
      return error && `${where} does not return the probe's reply${vip ? "" : ` to ${from}`} (${error})`;
    });
    if (faults.length === 0)
      return pass(`A Route returns our reply over TLS, ${vip ? `at ${vip}` : `on ${count(answers.length, "node")}`}`);
    const fix = vip
      ? `Check that a node with a router holds ${vip}.`
      : `Check that the router's pod runs there, and that ${HTTPS_PORT}/tcp is open.`;
    return { ...failOn(faults, fix), ...(vip && faults.length === answers.length && { nodes: [] }) };
  },
};

const routeUrl: typeof ingressUrl = {
  ...ingressUrl,

  async observe(world, signal) {
    const { plan, endpoints } = world.fleet;
    if (!endpoints.https && isBehindBastion(world.fleet)) {
      return { notDialled: "The nodes are behind a bastion, so ingress is not dialled from this machine" };
    }
    const address = endpoints.https ?? plan.cluster.openshift?.vips?.ingress ?? nodesIn(plan, "ingress")[0]?.address;
    const { origin, hostname, port } = new URL(`https://${address}`);
    const server = { ...(await routerOf(world, signal)), address: hostname, port: Number(port || HTTPS_PORT) };
    const answer = await attempt(expectNonce(server, world.probe.nonce, signal, server.servername));
    return { url: origin, ...(isFailure(answer) && answer) };
  },
};

const dns: Gate<PodLookups> = {
  ...dnsService,
  observe: lookUpFromPods,
  judge(found) {
    const faults = lookupFaults(found);
    if (faults.length === 0) return allResolve(found.lookups);
    const fix = "Check the nodes' dnsmasq on OKD 3.11, and the pods of openshift-dns on later versions.";
    return { ...failOn(faults, fix), ...(faults.length === found.lookups.length && { nodes: [] }) };
  },
};

export const openShiftGates: DistroGates = {
  replacing: [dns, routeResponse, routeUrl],
  assignsUsers: true,
  route: {
    collection: `/apis/route.openshift.io/v1/namespaces/${NAMESPACE}/routes`,
    // The router ends TLS with its own wildcard certificate.
    manifest(run, host) {
      const to = { kind: "Service", name: probeName(run) };
      const spec = { host, path: "/nonce", to, port: { targetPort: "http" }, tls: { termination: "edge" } };
      return { apiVersion: "route.openshift.io/v1", kind: "Route", metadata: probeMetadata(run), spec };
    },
  },
};

/** Makes the Route. On 3.11 the cluster's own CA signs for the router, and on both a public one may. */
async function routerOf({ fleet, api, access, probe }: World, signal: AbortSignal): Promise<Omit<Server, "address">> {
  await probe.ensureIngress(signal);
  const published = fleet.plan.cluster.openshift?.vips && (await api.get(INGRESS_CA, caSchema, signal));
  const ca = [published?.data["ca-bundle.crt"] ?? access.credentials.ca, ...rootCertificates];
  return { port: HTTPS_PORT, tls: { ca }, servername: probe.ingressHost };
}
