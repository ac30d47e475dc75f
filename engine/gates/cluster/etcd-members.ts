import type { Verdict } from "../../contracts/check.js";
import { count } from "../../contracts/phrases.js";
import { nodesIn } from "../../contracts/plan.js";
import { askEtcd, type EtcdAccess, type EtcdMember, type EtcdView, hex } from "../../kubernetes/etcd.js";
import { attemptServer, type Failure, isFailure } from "../../kubernetes/observation.js";
import type { Fleet } from "../../lab/lab.js";
import { prevailing } from "../blame.js";
import type { Gate } from "../gate.js";
import { fail, failOn, type Fault, faultsOf, pass } from "../verdicts.js";

interface Planned {
  node: string;
  address: string;
}
type Answer = Planned & EtcdView;
export type EtcdObservation = (Planned & { view: EtcdView | Failure })[];

const CHECK_PEERS = "Check that the etcd nodes reach each other on the peer port, then read etcd's log on";

export const etcdMembers: Gate<EtcdObservation> = {
  id: "etcd.members",
  needs: [],
  cheap: true,

  observe: ({ fleet, etcd }, signal) => observeEtcd(fleet, etcd, signal),

  // Only the first kind of fault is reported, because each causes those after it on members that are not to blame.
  judge(observation) {
    const silent = faultsOf(observation, ({ view }) =>
      isFailure(view) ? `etcd does not answer (${view.error})` : undefined,
    );
    const answers = observation.flatMap(({ view, ...planned }) => (isFailure(view) ? [] : [{ ...planned, ...view }]));
    const members = answers[0]?.members ?? [];
    return (
      verdictOn(silent, "Check that the node is up and etcd runs, then read etcd's log on") ??
      verdictOn(
        dissenters(answers, "etcd's cluster ID", ({ clusterId }) => hex(clusterId)),
        "A member holds data of another cluster. Replace the member, or use `labwright recreate`. The odd data is on",
      ) ??
      verdictOn(dissenters(answers, "etcd's member list", memberList), CHECK_PEERS) ??
      judgeMembership(answers, members) ??
      verdictOn(
        faultsOf(answers, ({ leader }) => (leader ? undefined : "etcd has no leader")),
        CHECK_PEERS,
      ) ??
      verdictOn(
        dissenters(answers, "etcd's leader", ({ leader = "0" }) => nodeOf(leader, answers)),
        CHECK_PEERS,
      ) ??
      judgeAlarms(answers) ??
      verdictOn(faultsOf(answers, illness), CHECK_PEERS) ??
      pass(
        `${count(members.length, "member")} in one cluster, led by ${nodeOf(answers[0]?.leader ?? "0", answers)}, no alarm`,
      )
    );
  },
};

export function observeEtcd(fleet: Fleet, etcd: EtcdAccess, signal: AbortSignal): Promise<EtcdObservation> {
  return Promise.all(
    nodesIn(fleet.plan, "etcd").map(async ({ name, internalAddress: address }) => {
      return { node: name, address, view: await attemptServer(askEtcd(fleet.hosts.get(name), address, etcd, signal)) };
    }),
  );
}

/** `advice` ends where the nodes' names follow. */
function verdictOn(faults: Fault[], advice: string): Verdict | undefined {
  return faults.length > 0 ? failOn(faults, `${advice} ${faults.map(({ node }) => node).join(", ")}.`) : undefined;
}

/** The minority; or everyone, where no view prevails. */
function dissenters(answers: Answer[], subject: string, valueOf: (answer: Answer) => string): Fault[] {
  const expected = prevailing(answers.map(valueOf));
  return faultsOf(answers, (answer) => {
    if (valueOf(answer) === expected) return undefined;
    return `${subject} is ${valueOf(answer)}, ${expected ? `expected ${expected}` : "and the members disagree"}`;
  });
}

function judgeMembership(answers: Answer[], members: EtcdMember[]): Verdict | undefined {
  const faults = faultsOf(answers, (planned) => {
    const member = members.find((member) => runsOn(member, planned));
    if (!member) return `no etcd member has the peer address ${planned.address}`;
    return member.isLearner ? "etcd is a learner, expected a voting member" : undefined;
  });
  if (faults.length > 0) return failOn(faults, "Run `labwright up`, or add or promote the member with etcdctl.");
  if (members.length === answers.length) return undefined;
  const planned = answers.map((answer) => members.find((member) => runsOn(member, answer)));
  const extra = members.filter((member) => !planned.includes(member));
  const names = extra.map(({ ID, peerURLs }) => `${hex(ID)} at ${peerURLs.join(" ")}`).join(", ");
  const summary = `etcd has ${count(members.length, "member")}, expected ${answers.length}. Not in the plan: ${names}`;
  return fail([], summary, "Remove what is not in the plan with `etcdctl member remove ID`.");
}

function judgeAlarms(answers: Answer[]): Verdict | undefined {
  const raised = answers.flatMap(({ alarms }) => (isFailure(alarms) ? [] : alarms));
  if (raised.length === 0) return undefined;
  const phrases = new Set(raised.map(({ memberID, alarm }) => `${alarm} on ${nodeOf(memberID, answers)}`));
  const owners = raised.map(({ memberID }) => nodeOf(memberID, answers));
  return fail(
    owners.filter((owner) => answers.some(({ node }) => node === owner)),
    `etcd has raised ${[...phrases].join(", ")}`,
    "For NOSPACE, compact and defragment the member; for CORRUPT, replace it. Then run `etcdctl alarm disarm`.",
  );
}

function illness({ health, alarms }: Answer): string | undefined {
  if (isFailure(health)) return `etcd does not report its health (${health.error})`;
  if (health.health !== "true") return `etcd is unhealthy (${health.reason || "no reason given"})`;
  return isFailure(alarms) ? `etcd does not list its alarms (${alarms.error})` : undefined;
}

function memberList({ members }: Answer): string {
  return `[${members
    .map(({ ID }) => hex(ID))
    .sort()
    .join(" ")}]`;
}

export function runsOn({ peerURLs }: EtcdMember, { node, address }: Planned): boolean {
  return peerURLs.some((url) => URL.canParse(url) && [address, node].includes(new URL(url).hostname));
}

/** The node that a member runs on, else the member's ID. */
function nodeOf(id: string, answers: Answer[]): string {
  const member = answers[0]?.members.find(({ ID }) => ID === id);
  return answers.find((answer) => member && runsOn(member, answer))?.node ?? hex(id);
}
