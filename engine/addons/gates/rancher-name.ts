import type { Check, Verdict } from "../../contracts/check.js";
import { count } from "../../contracts/phrases.js";
import { rancherNodes } from "../../contracts/plan.js";
import { runningPods } from "../../gates/gate.js";
import { answerIn, askPod, podServer } from "../../gates/probe/calls.js";
import { fail, failOn, faultsOf, pass, skipped } from "../../gates/verdicts.js";
import { resolveHere } from "../../kubernetes/dns.js";
import { attempt, type Failure, isFailure } from "../../kubernetes/observation.js";
import { isAddress } from "../../spec/ipv4.js";
import type { RancherWorld } from "./rancher.js";

/** `address` is where a record for the name should lead. */
interface Name {
  hostname: string;
  address: string;
}

// The server has answered, and waiting will not change its mind.
const DENIED = /NXDOMAIN|REFUSED|No answer/;

export const nameForPods: Check<RancherWorld, Name & { lookups?: { node: string; answer: string }[] }> = {
  id: "dns.rancher-pods",
  needs: [],
  settleSeconds: 45,
  async observe(world, signal) {
    const { fleet, probe } = world;
    const name = nameOf(world);
    if (!probe || isAddress(name.hostname)) return name;
    await probe.deploy(signal);
    const lookups = (await runningPods({ probe }, signal)).map(async ({ node, address }) => {
      const output = await attempt(
        askPod(podServer(fleet.hosts.get(node), address), [probe.nonce, "lookup", name.hostname], signal),
      );
      return {
        node,
        ...(isFailure(output) ? { answer: output.error, unasked: output } : { answer: answerIn(output) }),
      };
    });
    return { ...name, lookups: await Promise.all(lookups) };
  },
  judge({ lookups, ...name }) {
    if (!lookups) return skipped(isAddress(name.hostname) ? "Rancher goes by an address" : "The lab has no pods");
    const isLoopback = (answer: string): boolean => answer.startsWith("127.");
    const faults = faultsOf(lookups, ({ answer }) => {
      if (isLoopback(answer)) return `a pod resolves ${name.hostname} to ${answer}, which is that pod itself`;
      return answer.split(", ").every(isAddress) ? undefined : `a pod cannot resolve ${name.hostname} (${answer})`;
    });
    if (faults.length === 0)
      return pass(`Pods on ${count(lookups.length, "node")} resolve ${name.hostname} to ${lookups[0]?.answer}`);
    const verdict = failOn(faults, `${addRecord(name, "the nodes' name server")} Rancher's agents need it.`);
    if (faults.length < lookups.length) return verdict;
    const final = lookups.every(({ answer }) => DENIED.test(answer) || isLoopback(answer));
    return { ...verdict, nodes: [], summary: String(faults[0]?.problem).replace("a pod", "A pod"), final };
  },
};

export const nameForWorkstation: Check<RancherWorld, Name & { answer: string[] | Failure }> = {
  id: "dns.rancher-workstation",
  needs: [],
  async observe(world) {
    const name = nameOf(world);
    return { ...name, answer: await attempt(resolveAsBrowser(name.hostname)) };
  },
  judge({ answer, ...name }): Verdict {
    if (isAddress(name.hostname)) return skipped("Rancher goes by an address");
    if (!isFailure(answer) && answer.length > 0)
      return pass(`This machine resolves ${name.hostname} to ${answer.join(", ")}`);
    const fix = `${addRecord(name, "this machine's name server or hosts file")} If only others use it, add dns.rancher-workstation to gates.skip.`;
    return {
      ...fail([], `This machine cannot resolve ${name.hostname}${isFailure(answer) ? ` (${answer.error})` : ""}`, fix),
      final: !isFailure(answer),
    };
  },
};

/** Browsers and curl answer for `localhost` and all names under it themselves, as RFC 6761 asks. */
export function resolveAsBrowser(name: string): Promise<string[]> {
  return /(^|\.)localhost$/.test(name) ? Promise.resolve(["127.0.0.1"]) : resolveHere(name);
}

function nameOf({ fleet, rancher }: RancherWorld): Name {
  return { hostname: rancher.hostname, address: rancherNodes(fleet.plan, rancher)[0]?.address ?? "" };
}

function addRecord({ hostname, address }: Name, where: string): string {
  const filter = /\.(sslip|nip)\.io$/.test(hostname)
    ? " Names of that service need public DNS, and rebind protection drops their private addresses."
    : "";
  return `Add ${hostname} with the address ${address} to ${where}, or set rancher.hostname to a name that is there.${filter}`;
}
