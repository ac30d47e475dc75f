import { count, excerpt, listOf } from "../../contracts/phrases.js";
import type { PortRule } from "../../contracts/plan.js";
import { attempt, type Failure, isFailure } from "../../kubernetes/observation.js";
import { blamePairs } from "../blame.js";
import { type Gate, runningPods } from "../gate.js";
import { askPod, podServer } from "../probe/calls.js";
import type { RunningPod } from "../probe/pod-status.js";
import { expectedChecksums } from "../probe/scripts.js";
import { fail, pass, skipped } from "../verdicts.js";

const ALL_PAIRS_UP_TO = 8;
const PEERS_BEYOND = 3;

/** One pod's fetch from another. The large file is tried only after the small one came. */
export interface Transfer {
  from: string;
  to: string;
  failure?: { size: "small" | "large"; cause: string };
  /** Why the pod could not be asked. */
  unasked?: Failure;
}

export const networkPods: Gate<{ ports: PortRule[]; transfers: Transfer[] }> = {
  id: "network.pods",
  needs: ["network.probe"],
  // Calico drops a new pod's traffic until it has written the pod's rules.
  settleSeconds: 2,

  async observe(world, signal) {
    const { fleet, probe } = world;
    const [small, large] = expectedChecksums(probe.nonce);
    const transfer = async ([from, to]: [RunningPod, RunningPod]): Promise<Transfer> => {
      const server = podServer(fleet.hosts.get(from.node), from.address);
      const output = await attempt(askPod(server, [probe.nonce, "fetch", to.address], signal));
      const [first, second] = isFailure(output) ? [output.error] : output.split("\n");
      const pair = { from: from.node, to: to.node };
      if (first !== small)
        return {
          ...pair,
          ...(isFailure(output) && { unasked: output }),
          failure: { size: "small", cause: causeOf(first) },
        };
      return second === large ? pair : { ...pair, failure: { size: "large", cause: causeOf(second) } };
    };
    const transfers = await Promise.all(pairsOf(await runningPods(world, signal)).map(transfer));
    return { ports: fleet.plan.ports, transfers };
  },

  judge({ ports, transfers }) {
    if (transfers.length === 0) return skipped("The cluster has one node, so there is no pair to test");
    const failed = transfers.flatMap(({ failure, ...pair }) => (failure ? [{ ...pair, ...failure }] : []));
    const pairs = count(transfers.length, "pair");
    if (failed.length === 0) return pass(`Small and large transfers work between pods, in ${pairs} of nodes`);

    const culprits = blamePairs(failed.map(({ from, to }) => [from, to]));
    const nodes = listOf(culprits);
    const routes = listOf(failed.map(({ from, to }) => `${from} to ${to}`));
    const causes = listOf([...new Set(failed.map(({ cause }) => cause))], "; ");
    const detail = `in ${failed.length} of ${pairs}: ${routes} (${causes})`;
    if (failed.every(({ size }) => size === "large")) {
      const fix = `On ${nodes}, check the MTU of the path that carries ${overlayOf(ports)}, and the NIC's checksum offload.`;
      return fail(culprits, `${nodes}: small transfers between pods pass but large ones fail ${detail}`, fix);
    }
    const fix = `Allow ${overlayOf(ports)} between ${nodes} and the other nodes, and check the network plugin's pod there.`;
    return fail(culprits, `${nodes}: TCP between pods fails ${detail}`, fix);
  },
};

/** Every ordered pair; in a large cluster, each with the few that follow it in a ring. */
export function pairsOf<T>(items: T[]): [T, T][] {
  const peers = items.length <= ALL_PAIRS_UP_TO ? items.length - 1 : PEERS_BEYOND;
  const ring = [...items, ...items];
  return items.flatMap((from, index) => ring.slice(index + 1, index + 1 + peers).map((to): [T, T] => [from, to]));
}

function causeOf(line: string | undefined): string {
  if (!line) return "no output";
  return /^[0-9a-f]{64}$/.test(line) ? "wrong checksum" : excerpt(line);
}

/** The overlay is what nodes send each other outside TCP. */
function overlayOf(ports: PortRule[]): string {
  const names = ports
    .filter(({ protocol, from }) => ["udp", "ipip"].includes(protocol) && !from.includes("anywhere"))
    .map(({ protocol, port, lastPort }) =>
      protocol === "ipip" ? "IP protocol 4" : `${port}${lastPort ? `-${lastPort}` : ""}/udp`,
    );
  return names.length > 0 ? `the overlay (${names.join(", ")})` : "the overlay";
}
