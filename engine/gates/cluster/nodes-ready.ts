import { z } from "zod";
import { count, excerpt, listOf } from "../../contracts/phrases.js";
import { clusterNodes, hasKubernetes } from "../../contracts/plan.js";
import { describeReply, type Reply, send } from "../../kubernetes/http.js";
import { leaseAges, NODE_LEASES, secondsSince } from "../../kubernetes/leases.js";
import { attempt, type Failure, isFailure } from "../../kubernetes/observation.js";
import type { Gate } from "../gate.js";
import { failOn, faultsOf, pass } from "../verdicts.js";

// A kubelet renews its lease every 10 s, but its node stays Ready for 40 s after it stops.
export const FRESH_SECONDS = 20;
const KUBELET_HEALTH = { address: "127.0.0.1", port: 10248 };

const metadata = z.object({ name: z.string() });
const conditionSchema = z.object({
  type: z.string(),
  status: z.string(),
  message: z.string().optional(),
  lastHeartbeatTime: z.string().nullish(),
});
const addresses = z.array(z.object({ address: z.string() })).default([]);
const nodeSchema = z.object({
  metadata,
  status: z.object({ conditions: z.array(conditionSchema).default([]), addresses }),
});

export interface NodeObservation {
  node: string;
  registered: boolean;
  ready?: z.infer<typeof conditionSchema>;
  /** By the API server's clock, so it is negative on a node whose own clock is ahead. */
  leaseAgeSeconds?: number;
  /** Absent where there are no leases. A cluster that old may have this port off too. */
  kubelet?: Pick<Reply, "status" | "body"> | Failure;
}

export const nodesReady: Gate<NodeObservation[]> = {
  id: "nodes.ready",
  needs: [],
  cheap: true,

  async observe({ fleet, api }, signal) {
    // Before leases, a kubelet renewed its node's status as often.
    const hasLeases = hasKubernetes(fleet.plan, 14);
    const askKubelet = async (node: string): Promise<Pick<NodeObservation, "node" | "kubelet">> => {
      if (!hasLeases) return { node };
      const server = { from: fleet.hosts.get(node), ...KUBELET_HEALTH };
      return { node, kubelet: await attempt(send(server, { path: "/healthz" }, signal)) };
    };
    const [nodes, leases, kubelets] = await Promise.all([
      api.list("/api/v1/nodes", nodeSchema, signal),
      hasLeases ? leaseAges(api, NODE_LEASES, signal) : undefined,
      Promise.all(clusterNodes(fleet.plan).map(({ name }) => askKubelet(name))),
    ]);
    return kubelets.map(({ node, kubelet }) => {
      // A cluster that someone else built may know its nodes by other names.
      const address = fleet.plan.nodes.find(({ name }) => name === node)?.internalAddress;
      const found =
        nodes.items.find(({ metadata }) => metadata.name === node) ??
        nodes.items.find(({ status }) => status.addresses.some((entry) => entry.address === address));
      const ready = found?.status.conditions.find(({ type }) => type === "Ready");
      const age = leases ? leases[found?.metadata.name ?? ""] : secondsSince(ready?.lastHeartbeatTime, nodes.now);
      return { node, kubelet, registered: !!found, ready, leaseAgeSeconds: age };
    });
  },

  judge(nodes) {
    const faults = faultsOf(nodes, problemOf);
    const signs = nodes.every(({ kubelet }) => kubelet) ? "a fresh lease and a live kubelet" : "a fresh heartbeat";
    if (faults.length === 0) return pass(`${count(nodes.length, "node")} Ready, with ${signs}`);
    const names = listOf(faults.map(({ node }) => node));
    return failOn(
      faults,
      `On ${names}, check that the kubelet runs and the clock is right, then read the kubelet's log.`,
    );
  },
};

function problemOf({ kubelet, registered, ready, leaseAgeSeconds: age }: NodeObservation): string | undefined {
  if (isFailure(kubelet)) return `the kubelet does not answer (${kubelet.error})`;
  if (kubelet && kubelet.status !== 200) return `the kubelet is unhealthy (${describeReply(kubelet)})`;
  if (!registered) return "not registered with the API";
  if (ready?.status !== "True") {
    return `Ready is ${ready?.status ?? "not reported"}, expected True (${excerpt(ready?.message ?? "no reason given")})`;
  }
  const sign = kubelet ? "lease" : "heartbeat";
  if (age === undefined) return `the kubelet holds no ${sign}`;
  if (age > FRESH_SECONDS) return `the ${sign} is ${age} s old, expected at most ${FRESH_SECONDS} s`;
  if (age < -FRESH_SECONDS) return `the ${sign} is dated ${-age} s ahead of the API server's clock`;
  return undefined;
}
