// The ingress gates of OKD, under the IDs that they have everywhere.
import { rootCertificates } from "node:tls";
import { z } from "zod";
import { clusterNodes, nodesIn } from "../../contracts/plan.js";
import type { Server } from "../../kubernetes/http.js";
import { type IngressController, readIngressController, unmet } from "../okd/operators.js";
import { attempt, isFailure } from "../../kubernetes/observation.js";
import { expectNonce } from "../../gates/probe/calls.js";
import { count, fail, failOn, faultsOf, pass } from "../../gates/verdicts.js";
import { ingressUrl, type IngressAnswer } from "../../gates/cluster/ingress.js";
import { type Gate, isBehindBastion, type World } from "../../gates/gate.js";

const HTTPS_PORT = 443;
const INGRESS_CA = "/api/v1/namespaces/openshift-config-managed/configmaps/default-ingress-cert";
const caSchema = z.object({ data: z.object({ "ca-bundle.crt": z.string() }) });

export const ingressController: Gate<IngressController> = {
  id: "ingress.controller",
  needs: ["api.ready"],
  cheap: true,

  observe: ({ api }, signal) => readIngressController(api, signal),

  // Available alone ignores the canary, and puts up with a missing router for an hour.
  judge({ spec: { replicas = 2 }, status: { conditions, availableReplicas } }) {
    const routers = `${availableReplicas} of ${count(replicas, "router")} available`;
    const problem =
      unmet(conditions, { Available: "True", Degraded: "False", CanaryChecksSucceeding: "True" }) ??
      (availableReplicas < Math.max(replicas, 1) ? routers : undefined);
    if (!problem) return pass(`${routers}, and the canary answers`);
    return fail(
      [],
      `The IngressController default is not well: ${problem}`,
      "Look at the pods of openshift-ingress, and check that the apps domain resolves.",
    );
  },
};

/** With a VIP, every node asks it. Without one, each router is asked by the next node. */
export const routeResponse: Gate<{ vip?: string; answers: IngressAnswer[] }> = {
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

export const routeUrl: typeof ingressUrl = {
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

/** Makes the Route. On 3.11 the cluster's own CA signs for the router, and on both a public one may. */
async function routerOf({ fleet, api, access, probe }: World, signal: AbortSignal): Promise<Omit<Server, "address">> {
  await probe.ensureIngress(signal);
  const published = fleet.plan.cluster.openshift?.vips && (await api.get(INGRESS_CA, caSchema, signal));
  const ca = [published?.data["ca-bundle.crt"] ?? access.credentials.ca, ...rootCertificates];
  return { port: HTTPS_PORT, tls: { ca }, servername: probe.ingressHost };
}
