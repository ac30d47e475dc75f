import { count, excerpt, listOf } from "../../contracts/phrases.js";
import { attempt, isFailure } from "../../kubernetes/observation.js";
import type { Gate } from "../gate.js";
import { expectNonce, podServer } from "../probe/calls.js";
import type { ProbePod, WaitingPod } from "../probe/pod-status.js";
import { failOn, faultsOf, pass } from "../verdicts.js";

const HOPELESS = ["InvalidImageName", "ErrImageNeverPull"];
const COMMAND_NOT_FOUND = 127;

export const networkProbe: Gate<{ image: string; pods: ProbePod[] }> = {
  id: "network.probe",
  // A control-plane node's kubelet uses its own API server, so no pod starts there while that one is down.
  needs: ["api.ready", "nodes.ready"],
  settleSeconds: 45,

  async observe({ fleet, probe }, signal) {
    await probe.deploy(signal);
    const greet = async (pod: ProbePod): Promise<ProbePod> => {
      if (!("address" in pod)) return pod;
      const answer = await attempt(expectNonce(podServer(fleet.hosts.get(pod.node), pod.address), probe.nonce, signal));
      return isFailure(answer) ? { node: pod.node, reason: "unreachable from its node", message: answer.error } : pod;
    };
    return { image: fleet.plan.gates.image, pods: await Promise.all((await probe.pods(signal)).map(greet)) };
  },

  judge({ image, pods }) {
    const waiting = pods.filter((pod) => "reason" in pod);
    if (waiting.length === 0) return pass(`A probe pod runs and answers on ${count(pods.length, "node")}`);
    const faults = faultsOf(waiting, ({ reason, message }) => {
      return `the probe pod is not up (${reason}${message ? `: ${excerpt(message)}` : ""})`;
    });
    const fix = waiting.some(blamesImage)
      ? `Set gates.image to a BusyBox image, with httpd, that the nodes can pull. It is now ${image}.`
      : `On ${listOf(waiting.map(({ node }) => node))}, check the network plugin's pod and read the kubelet's log.`;
    return { ...failOn(faults, fix), final: waiting.some(isHopeless) };
  },
};

function isHopeless({ reason, exitCode }: WaitingPod): boolean {
  return HOPELESS.includes(reason) || exitCode === COMMAND_NOT_FOUND;
}

function blamesImage({ reason, message = "", exitCode }: WaitingPod): boolean {
  return (
    /Image|Registry/.test(reason) || exitCode === COMMAND_NOT_FOUND || message.includes("executable file not found")
  );
}
