import { clusterNodes, kubeNameOf } from "../../contracts/plan.js";
import { runningPods, type Gate, type World } from "../../gates/gate.js";
import { askPod, expectNonce, podServer } from "../../gates/probe/calls.js";
import { COLLECTIONS, podManifest, type Manifest } from "../../gates/probe/manifests.js";
import { podSchema, summarisePod } from "../../gates/probe/pod-status.js";
import { expectedChecksums } from "../../gates/probe/scripts.js";
import { fail, pass } from "../../gates/verdicts.js";
import { extraMetadata } from "./extra.js";

/** `node` has the pod that the policy guards. */
export interface PolicyObservation {
  node: string;
  stage: "no-server" | "never-open" | "still-open" | "stopped";
}

export const networkPolicy: Gate<PolicyObservation> = {
  id: "network.policy",
  needs: ["network.probe", "network.pods"],
  settleSeconds: 15,

  prepare: ensureGuarded,

  async observe(world, signal) {
    const { fleet, api, probe } = world;
    const { hosts } = fleet;
    const { node, metadata } = await ensureGuarded(world);
    const server = summarisePod(node, await api.get(`${COLLECTIONS.pods}/${metadata.name}`, podSchema, signal));
    const [client] = await runningPods(world, signal);
    if (!("address" in server) || !client) return { node, stage: "no-server" };

    const getsThrough = async (): Promise<boolean> => {
      const output = await askPod(
        podServer(hosts.get(client.node), client.address),
        [probe.nonce, "fetch", server.address],
        signal,
      );
      return output.includes(expectedChecksums(probe.nonce)[0]);
    };
    if (!probe.has(COLLECTIONS.policies, metadata.name)) {
      if (!(await getsThrough())) return { node, stage: "never-open" };
      const spec = { podSelector: { matchLabels: metadata.labels }, policyTypes: ["Ingress"] };
      await probe.ensure(COLLECTIONS.policies, {
        apiVersion: "networking.k8s.io/v1",
        kind: "NetworkPolicy",
        metadata,
        spec,
      });
    }
    if (await getsThrough()) return { node, stage: "still-open" };
    // No policy shuts out a pod's own node, so this tells the policy's work from a pod that has died.
    await expectNonce(podServer(hosts.get(node), server.address), probe.nonce, signal);
    return { node, stage: "stopped" };
  },

  judge({ node, stage }) {
    const fix = `Read the log of the network plugin, or of kube-router, on ${node}.`;
    if (stage === "stopped") return pass("A connection between two pods works, and then a policy stops it");
    const summary = {
      "no-server": `The pod for the policy does not start on ${node}`,
      "never-open": `A new pod on ${node} cannot be reached even without a policy`,
      "still-open": `A NetworkPolicy is accepted, and does not stop a connection to a pod on ${node}`,
    }[stage];
    return fail([node], summary, fix);
  },
};

async function ensureGuarded({
  fleet: { plan },
  probe,
}: World): Promise<{ node: string; metadata: Manifest["metadata"] }> {
  const node = clusterNodes(plan).at(-1)?.name ?? "";
  const metadata = extraMetadata(probe, "guarded");
  const manifest = podManifest(probe.run, { name: metadata.name, node: kubeNameOf(plan, node) }, plan.gates.image);
  await probe.ensure(COLLECTIONS.pods, { ...manifest, metadata });
  return { node, metadata };
}
