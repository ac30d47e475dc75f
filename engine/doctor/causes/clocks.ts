import { median } from "es-toolkit";
import type { Cause, Finding } from "../cause.js";
import type { SeenNode } from "../evidence/seen.js";
import { NO_NODE, together } from "./effects.js";

// etcd complains from one second on. Leases and new certificates fail well before a minute.
const SECONDS = { warning: 2, fault: 20 };
const BY_TIME = ["certificates.not-yet-valid", "certificates.expired"];

export const skew: Cause = {
  id: "clock.skew",
  area: "clocks",
  title: "A node's clock is off",
  explanation:
    "It differs from the other clocks by more than 20 seconds, after allowing for the time that the question took; from 2 seconds on it is a warning. Certificates are then not valid yet, and leases look stale. A VM that was suspended, or a host without NTP, does this.",
  hint: "Ask every node for the time.",
  proof: "recording",
  fixedByBaseline: true,
  leadsTo: together(NO_NODE, { here: BY_TIME }),
  find({ nodes }) {
    const agreed = agreedTime(nodes);
    return nodes.flatMap(({ name, clock }): Finding[] => {
      const off = Math.abs(clock.ahead - agreed) - clock.within - median(nodes.map(({ clock }) => clock.within));
      if (off <= SECONDS.warning) return [];
      const evidence = [`${name} is ${describe(clock.ahead)} this machine`];
      const fix = "On NODES, check that time sync runs and reaches its servers (`network.ntp`), then step the clock.";
      const problem = `the clock is ${describe(clock.ahead - agreed)} the others`;
      return [{ nodes: [name], problem, evidence, fix, warning: off <= SECONDS.fault }];
    });
  },
};

export const workstation: Cause = {
  id: "clock.workstation",
  area: "clocks",
  title: "This machine's clock disagrees with the nodes'",
  explanation:
    "rke dates the certificates by the clock of the machine that runs it. If that one is ahead, no node accepts them until it has caught up, and etcd ends in `TLS handshake timeout`. If it is behind, or the cluster is installed already, this is a warning.",
  hint: "Whose clock dates the certificates?",
  proof: "recording",
  fixedByBaseline: true,
  leadsTo: { anywhere: BY_TIME },
  find({ nodes, lab }) {
    const agreed = agreedTime(nodes);
    if (nodes.length === 0 || Math.abs(agreed) - median(nodes.map(({ clock }) => clock.within)) <= SECONDS.fault)
      return [];
    const finding = {
      problem: `this machine's clock is ${describe(-agreed)} the nodes'`,
      evidence: nodes.map(({ name, clock }) => `${name} is ${describe(clock.ahead)} this machine`),
      fix: "Set whichever clock is wrong. If it was this machine's, make the certificates again: `labwright recreate`.",
    };
    return [{ ...finding, warning: agreed > 0 || lab.installed }];
  },
};

/** How far most clocks are ahead of the workstation's. Its own breaks a tie. */
function agreedTime(nodes: SeenNode[]): number {
  const readings = nodes.map(({ clock }) => clock.ahead);
  return median(readings.length % 2 === 0 ? [...readings, 0] : readings);
}

function describe(ahead: number): string {
  const seconds = Math.abs(ahead);
  const span = seconds < 7200 ? `${seconds.toFixed(seconds < 10 ? 1 : 0)} s` : `${(seconds / 3600).toFixed(1)} hours`;
  return `${span} ${ahead < 0 ? "behind" : "ahead of"}`;
}
