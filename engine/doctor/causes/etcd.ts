import { uniqBy } from "es-toolkit";
import { prevailing } from "../../gates/blame.js";
import { type EtcdMember, type EtcdView, hex } from "../../kubernetes/etcd.js";
import { runsOn } from "../../gates/cluster/etcd-members.js";
import { isRefusal } from "../../kubernetes/observation.js";
import type { Cause, Finding } from "../cause.js";
import type { SeenEvidence } from "../evidence/seen.js";
import { NO_CLUSTER } from "./effects.js";

type Answer = EtcdView & { node: string; address: string };

export const foreignData: Cause = {
  id: "etcd.foreign-data",
  area: "etcd",
  title: "An etcd member belongs to another cluster",
  explanation:
    "Its data folder is from an earlier cluster, often a single node that was meant to grow. Every member can report itself healthy while there are two clusters. The cluster IDs tell them apart.",
  hint: "Healthy members are not enough. Are they members of the same cluster?",
  proof: "recording",
  hopelessIn: "install",
  leadsTo: { anywhere: [...(NO_CLUSTER.anywhere ?? []), "etcd.stale-member"] },
  find(seen) {
    const answers = answersOf(seen.etcd);
    const expected = prevailing(answers.map(({ clusterId }) => clusterId));
    const evidence = answers.map(
      ({ node, clusterId, members }) => `${node} is in the cluster ${hex(clusterId)}, of ${members.length}`,
    );
    return answers
      .filter(({ clusterId }) => clusterId !== expected)
      .map(({ node }) => ({
        nodes: [node],
        problem: "etcd holds the data of another cluster",
        evidence: [...evidence, ...(seen.nodeIfSeen(node)?.quote("log etcd", /cluster ID mismatch/i, 1) ?? [])],
        fix: "Take NODES out of the cluster, move etcd's data folder aside, and add the node again.",
      }));
  },
};

export const noSpace: Cause = {
  id: "etcd.no-space",
  area: "etcd",
  title: "etcd has raised its NOSPACE alarm",
  explanation:
    "A member's database has reached its quota, which has nothing to do with the disk. Reads work, and every write fails with `database space exceeded` until the alarm is disarmed.",
  hint: "Reads work and writes fail. What does `etcdctl alarm list` say?",
  hopelessIn: "install",
  leadsTo: NO_CLUSTER,
  find(seen) {
    const answers = answersOf(seen.etcd);
    const alarms = answers.flatMap(({ alarms }) => (Array.isArray(alarms) ? alarms : []));
    return alarms
      .filter(({ alarm }) => alarm === "NOSPACE")
      .map(({ memberID }) => {
        const member = answers[0]?.members.find(({ ID }) => ID === memberID);
        return {
          nodes: answers.filter((answer) => member && runsOn(member, answer)).map(({ node }) => node),
          problem: "etcd has raised NOSPACE, and takes no writes",
          evidence: [`The alarm is of the member ${hex(memberID)}`],
          fix: "With etcdctl: `compact` to the current revision, `defrag` each member, then `alarm disarm`.",
        };
      });
  },
};

export const staleMember: Cause = {
  id: "etcd.stale-member",
  area: "etcd",
  title: "etcd lists a member that is not in the lab",
  explanation:
    "A node was deleted without leaving etcd, its address changed, or a join was abandoned. A voting member that is gone still counts towards the quorum.",
  hint: "Compare etcd's member list with the lab's nodes.",
  hopelessIn: "gates",
  leadsTo: { anywhere: ["etcd.members"] },
  find: (seen) =>
    strangersIn(seen).map(({ ID, peerURLs, isLearner }) => ({
      problem: `etcd lists the member ${hex(ID)} at ${peerURLs.join(" ")}, which is no node of the lab`,
      evidence: [`It is a ${isLearner ? "learner" : "voting member"}`],
      fix: "If that node is gone for good, `labwright repair` takes a snapshot and removes the member.",
    })),
};

export const noQuorum: Cause = {
  id: "etcd.no-quorum",
  area: "etcd",
  title: "An etcd member has no quorum",
  explanation:
    "The member runs, and reaches no majority. One that never has does not even finish a TLS handshake. This is a symptom: it comes first only when no stopped member, blocked port, MTU, NAT or certificate explains it, and then the log is the evidence.",
  hint: "Ask each etcd member who leads.",
  leadsTo: NO_CLUSTER,
  find: (seen) =>
    seen.etcd.flatMap(({ node: name, view }): Finding[] => {
      const node = seen.nodeIfSeen(name);
      const runs = node?.services.some(({ part, state }) => part === "etcd" && state === "running");
      if (!node || !runs || (!isRefusal(view) && view.leader)) return [];
      const evidence = [
        `${name}: ${isRefusal(view) ? view.error : "no leader"}`,
        ...node.quote("log etcd", /error|fail|reject/i),
      ];
      const fix = "Read etcd's log on NODES, for what its peers say or fail to.";
      return [{ nodes: [name], problem: "etcd runs without a quorum", evidence, fix }];
    }),
};

/** The members that run on none of the lab's etcd nodes. */
export function strangersIn({ etcd, etcdNodes }: SeenEvidence): EtcdMember[] {
  const members = uniqBy(
    answersOf(etcd).flatMap((answer) => answer.members),
    ({ ID }) => ID,
  );
  return members.filter((member) => !etcdNodes.some((node) => runsOn(member, node)));
}

function answersOf(observation: SeenEvidence["etcd"]): Answer[] {
  return observation.flatMap(({ view, ...planned }) => (isRefusal(view) ? [] : [{ ...planned, ...view }]));
}
