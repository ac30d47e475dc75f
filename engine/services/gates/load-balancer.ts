import { z } from "zod";
import { describeTarget } from "../../catalogue.js";
import { listOf } from "../../contracts/phrases.js";
import { clusterNodes } from "../../contracts/plan.js";
import type { Gate } from "../../gates/gate.js";
import { expectNonce } from "../../gates/probe/calls.js";
import { COLLECTIONS, PROBE_LABEL } from "../../gates/probe/manifests.js";
import { PROBE_PORT } from "../../gates/probe/scripts.js";
import { fail, pass } from "../../gates/verdicts.js";
import { withHosts } from "../../host/hosts.js";
import type { Server } from "../../kubernetes/http.js";
import { attempt, isFailure, type Failure } from "../../kubernetes/observation.js";
import { extraMetadata } from "./extra.js";

const BASTION = "the bastion";
const PORTS = { first: 21_000, count: 8000 };
const MOST_ADDRESSES = 8;

const serviceSchema = z.object({
  status: z.object({
    loadBalancer: z.object({ ingress: z.array(z.object({ ip: z.string().optional() })).default([]) }),
  }),
});

export interface BalancerObservation {
  port: number;
  /** A node turns its own request aside at once, so only one from outside passes the firewall. */
  answers: { address: string; node?: string; inside: Failure | null; outside: Failure | null }[];
  /** Nothing but the nodes' firewall lies between them and the outside. */
  isDirect: boolean;
}

export const loadBalancerAnswers: Gate<BalancerObservation> = {
  id: "network.load-balancer",
  needs: ["network.probe", "network.pods"],
  settleSeconds: 15,

  async observe({ fleet: { plan, machines, hosts }, api, probe }, signal) {
    // Two runs at once must not ask for the same port.
    const port = PORTS.first + (parseInt(probe.nonce, 16) % PORTS.count);
    const metadata = extraMetadata(probe, "balanced");
    const spec = {
      type: "LoadBalancer",
      allocateLoadBalancerNodePorts: false,
      selector: { [PROBE_LABEL]: probe.nonce },
      ports: [{ port, targetPort: PROBE_PORT }],
    };
    await probe.ensure(COLLECTIONS.services, { apiVersion: "v1", kind: "Service", metadata, spec });
    const { status } = await api.get(`${COLLECTIONS.services}/${metadata.name}`, serviceSchema, signal);
    const addresses = status.loadBalancer.ingress.flatMap(({ ip }) => ip ?? []).slice(0, MOST_ADDRESSES);
    const [nodes, bastion] = [clusterNodes(plan), machines[0]?.bastion];
    const ask = (address: string, from: Server["from"]): Promise<Failure | null> =>
      attempt(expectNonce({ from, address, port }, probe.nonce, signal).then(() => null));
    const answers = await withHosts(bastion ? [{ name: BASTION, login: bastion }] : [], (outer) =>
      Promise.all(
        addresses.map(async (address) => {
          const node = nodes.find(({ internalAddress }) => internalAddress === address)?.name;
          const inside = await ask(address, hosts.get(node ?? nodes[0]?.name ?? ""));
          return { address, node, inside, outside: inside ?? (await ask(address, bastion && outer.get(BASTION))) };
        }),
      ),
    );
    return { port, answers, isDirect: Boolean(describeTarget(plan)?.isOnWorkstation) };
  },

  judge({ port, answers, isDirect }) {
    if (answers.length === 0)
      return fail(
        [],
        "A Service of type LoadBalancer gets no address",
        "Read the log of load-balancer in kube-system.",
      );
    const silent = answers.filter(({ outside }) => isFailure(outside));
    if (silent.length === 0)
      return pass(`A LoadBalancer answers from outside the nodes, at ${listOf(answers.map(({ address }) => address))}`);
    const nodes = silent.flatMap(({ node }) => node ?? []);
    const summary = listOf(
      silent.map(({ address, outside }) => `${address}:${port} does not answer (${outside?.error})`),
      "; ",
    );
    if (silent.some(({ inside }) => inside)) return fail(nodes, summary, "Check kube-proxy there.");
    const fix =
      "It answers the node itself. Check the firewalls between here and the nodes, and their rules for forwarded packets.";
    // A site may let only the ports of the table through.
    return { ...fail(nodes, summary, fix), status: isDirect ? "fail" : "warn" };
  },
};
