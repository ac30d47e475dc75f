import { expect, test } from "vitest";
import { etcdMembers } from "../../../engine/gates/cluster/etcd-members.js";

// As numbers, these three IDs would be equal.
const IDS = { a: "15985099378392235387", b: "15985099378392235388", c: "15985099378392235389" };
const ADDRESSES = { a: "192.0.2.1", b: "192.0.2.11", c: "192.0.2.12" };
const member = (node) => ({ ID: IDS[node], peerURLs: [`https://${ADDRESSES[node]}:2380`], isLearner: false });
const [a, b, c] = Object.keys(IDS).map(member);
const HEALTHY = { clusterId: "255", leader: IDS.b, members: [a, b, c], alarms: [], health: { health: "true" } };
const NO_QUORUM = { leader: undefined, alarms: { error: "no reply" }, health: { health: "false" } };

function judge({ all, ...byNode }) {
  const view = (node) => (byNode[node]?.error ? byNode[node] : { ...HEALTHY, ...all, ...byNode[node] });
  return etcdMembers.judge(Object.keys(IDS).map((node) => ({ node, address: ADDRESSES[node], view: view(node) })));
}

test("passes whatever order the members are listed in", () => {
  expect(judge({ c: { members: [c, a, b] } })).toEqual({
    status: "pass",
    nodes: [],
    summary: "3 members in one cluster, led by b, no alarm",
  });
});

const stranger = { ID: "171", peerURLs: ["https://192.0.2.99:2380"], isLearner: false };
const full = { alarms: [{ memberID: IDS.c, alarm: "NOSPACE" }], health: { health: "false", reason: "ALARM NOSPACE" } };

test.each([
  ["a stopped member", { c: { error: "refused" } }, ["c"], "c: etcd does not answer (refused)"],
  ["the dead, not the survivor", { a: { error: "x" }, b: { error: "x" }, c: NO_QUORUM }, ["a", "b"], "a, b: etcd"],
  ["another cluster's member", { a: { clusterId: "16", members: [a] } }, ["a"], "cluster ID is 10, expected ff"],
  ["three clusters", { a: { clusterId: "1" }, b: { clusterId: "2" } }, ["a", "b", "c"], "disagree"],
  ["a stale member list", { b: { members: [a, b] } }, ["b"], "member list"],
  ["a node that is no member", { all: { members: [b, c] } }, ["a"], "no etcd member has the peer address 192.0.2.1"],
  ["a member outside the plan", { all: { members: [a, b, c, stranger] } }, [], "4 members, expected 3"],
  ["a learner", { all: { members: [a, b, { ...c, isLearner: true }] } }, ["c"], "learner"],
  ["a member that is cut off", { a: NO_QUORUM }, ["a"], "no leader"],
  ["a second leader", { a: { leader: IDS.a } }, ["a"], "leader is a, expected b"],
  ["the owner of an alarm", { all: full }, ["c"], "NOSPACE on c"],
  ["an unhealthy member", { b: { health: { health: "false", reason: "RANGE ERROR" } } }, ["b"], "RANGE ERROR"],
  ["health that cannot be read", { b: { health: { error: "no reply" } } }, ["b"], "its health"],
  ["alarms that cannot be read", { b: { alarms: { error: "no reply" } } }, ["b"], "its alarms"],
])("fails on %s", (_case, changes, nodes, phrase) => {
  expect(judge(changes)).toEqual({
    status: "fail",
    nodes,
    summary: expect.stringContaining(phrase),
    fix: expect.stringMatching(/\w/),
  });
});
