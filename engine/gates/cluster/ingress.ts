import { count, listOf } from "../../contracts/phrases.js";
import { clusterNodes, ingressPortsOf, nodesIn } from "../../contracts/plan.js";
import { attempt, isFailure, type Failure } from "../../kubernetes/observation.js";
import { isBehindBastion, type Gate } from "../gate.js";
import { expectNonce } from "../probe/calls.js";
import { fail, failOn, faultsOf, pass, skipped } from "../verdicts.js";

const NO_INGRESS_NODE = "The lab has no ingress node";

export interface IngressAnswer {
  node: string;
  /** The node that dialled. */
  from: string;
  port: number;
  /** Absent when our nonce came back. */
  error?: string;
}

/** A failure means that the Ingress could not be created. */
export const ingressResponse: Gate<IngressAnswer[] | Failure> = {
  id: "ingress.response",
  needs: ["network.pods"],
  settleSeconds: 15,

  async observe({ fleet, probe }, signal) {
    const targets = nodesIn(fleet.plan, "ingress");
    if (targets.length === 0) return [];
    const created = await attempt(probe.ensureIngress(signal));
    if (isFailure(created)) return created;
    const names = clusterNodes(fleet.plan).map(({ name }) => name);
    const port = ingressPortsOf(fleet.plan).http;
    const answers = targets.map(async ({ name, internalAddress }) => {
      // From the next node, so that the request has to pass the firewall.
      const from = names[(names.indexOf(name) + 1) % names.length] ?? name;
      const server = { from: fleet.hosts.get(from), address: internalAddress, port };
      const answer = await attempt(expectNonce(server, probe.nonce, signal, probe.ingressHost));
      return { node: name, from, port, ...(isFailure(answer) && answer) };
    });
    return Promise.all(answers);
  },

  judge(answers) {
    if (isFailure(answers)) {
      const fix =
        "Check that an ingress controller is installed and runs. If the lab has none, add ingress to gates.skip.";
      return fail([], `No Ingress can be made: ${answers.error}`, fix);
    }
    if (answers.length === 0) return skipped(NO_INGRESS_NODE);
    const faults = faultsOf(answers, ({ from, port, error }) => {
      return error === undefined ? undefined : `port ${port} does not return the probe's reply to ${from} (${error})`;
    });
    if (faults.length === 0) return pass(`An Ingress returns our reply on ${count(answers.length, "node")}`);
    const nodes = listOf(faults.map(({ node }) => node));
    return failOn(
      faults,
      `Check that the ingress controller's pod runs on ${nodes}, and that ${answers[0]?.port}/tcp is open there.`,
    );
  },
};

export const ingressUrl: Gate<{ url: string; error?: string } | { notDialled: string }> = {
  id: "ingress.url",
  needs: ["ingress.response"],
  // A forwarder in front of the nodes may need a moment to notice that they answer.
  settleSeconds: 3,
  cheap: true,

  async observe({ fleet, probe }, signal) {
    const [first] = nodesIn(fleet.plan, "ingress");
    if (!first) return { notDialled: NO_INGRESS_NODE };
    if (!fleet.endpoints.http && isBehindBastion(fleet)) {
      return { notDialled: "The nodes are behind a bastion, so ingress is not dialled from this machine" };
    }
    const { origin, hostname, port } = new URL(
      `http://${fleet.endpoints.http ?? `${first.address}:${ingressPortsOf(fleet.plan).http}`}`,
    );
    await probe.ensureIngress(signal);
    const server = { address: hostname, port: Number(port || 80) };
    const answer = await attempt(expectNonce(server, probe.nonce, signal, probe.ingressHost));
    return { url: origin, ...(isFailure(answer) && answer) };
  },

  judge(observation) {
    if ("notDialled" in observation) return skipped(observation.notDialled);
    const { url, error } = observation;
    if (error === undefined) return pass(`${url} returns our reply to this machine`);
    const fix = `Let this machine reach ${url} (route, VPN, firewall), or add ingress.url to gates.skip.`;
    return fail([], `${url} does not return the probe's reply to this machine (${error})`, fix);
  },
};
