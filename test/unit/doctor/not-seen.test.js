import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { readBundle, writeBundle } from "../../../engine/doctor/bundle.js";
import { CAUSES, judge, asPreflight, failGate, recording } from "./recording.js";

const UNSEEN = { error: "the command did not finish in 25 s", unseen: true };
const NODE = "ill-2";
const eachNode = (evidence, edit) => Object.values(evidence.nodes).forEach(edit);
const idsOf = ({ causes }) => causes.map(({ id }) => id);

/** What a healthy lab of each kind has beyond the recording. */
const KINDS = {
  rke(evidence) {
    eachNode(evidence, (node) => (node.registry = { image: "a/b:1", status: 200, message: "", mustExist: true }));
  },
  rke2(evidence) {
    evidence.lab.owner = "ours";
    eachNode(evidence, ({ said }) =>
      Object.assign(said, { owner: "ours", joining: "", selinuxPolicy: "", profile: "" }),
    );
    const passed = [
      "dns.rancher-pods",
      "dns.rancher-workstation",
      "ingress.rancher",
      "api.rancher-login",
      "api.registration",
    ];
    evidence.gates.push(...passed.map((id) => ({ id, status: "pass", nodes: [], summary: "Fine" })));
  },
  okd3(evidence) {
    evidence.cluster.nodes[0].labels["node-role.kubernetes.io/infra"] = "true";
    const sound = { selinux: "Enforcing", networkManager: "GENERAL.STATE:100 (connected)", wildcards: "", ansible: "" };
    eachNode(evidence, ({ said }) => Object.assign(said, sound));
  },
  okd(evidence) {
    const operator = { name: "etcd", conditions: [{ type: "Available", status: "True" }] };
    evidence.cluster.operators = { all: [operator], etcd: { nodeStatuses: [], conditions: [] }, installers: [] };
    evidence.cluster.requests = [];
    const lookups = [
      { record: "api.ill.test", expected: "172.28.0.5", server: "172.28.0.1", answer: ["172.28.0.5"] },
      { record: "validateNoWildcardDNS.ill.test", server: "172.28.0.1", answer: [] },
    ];
    evidence.records = { lookups, taken: [] };
  },
  none(evidence) {
    Object.assign(evidence, { etcd: undefined, cluster: undefined, gates: [] });
    evidence.lab.version = undefined;
  },
};

function healthy(distro, purpose = "doctor") {
  return recording((evidence) => {
    evidence.lab.distro = distro;
    evidence.workstation = { cpus: 2, average: 1, slowdown: 1 };
    eachNode(evidence, ({ said }) => Object.assign(said, { load: "0.50 0.40 0.30 2/400 99\n2", downloads: "" }));
    KINDS[distro](evidence);
    if (purpose !== "doctor") asPreflight(evidence);
    evidence.purpose = purpose;
  });
}

/** Every place that can hold what was not seen, as an object and a key in it. */
function partsOf(evidence) {
  const { nodes, etcd = [], cluster, records } = evidence;
  const within = (object, keys = Object.keys(object)) =>
    keys.flatMap((key) => (object[key] === undefined ? [] : [[object, key]]));
  return [
    ...within(evidence, ["mesh", "etcd", "cluster", "records", "gates"]),
    ...within(nodes),
    ...Object.values(nodes).flatMap((node) => [
      ...within(node, ["certificates", "registry", "syncMilliseconds"]),
      ...within(node.said),
      ...within(node.tunnels),
    ]),
    ...etcd.flatMap((member) => [[member, "view"], ...within(member.view, ["alarms", "health"])]),
    ...within(cluster ?? {}, ["operators", "requests"]),
    ...(records?.lookups ?? []).map((lookup) => [lookup, "answer"]),
  ];
}

/** Only that something was not seen, and no finding, not even a warning. */
function expectNoFault(evidence) {
  const diagnosis = judge(evidence);
  expect(idsOf(diagnosis).filter((id) => id !== "unknown")).toEqual([]);
  // A cause that throws is told as a blind spot too, and would hide here.
  expect(diagnosis.checks.filter(({ summary }) => /\[[a-z.-]+\]|the evidence for/.test(summary))).toEqual([]);
}

const CASES = Object.keys(KINDS).flatMap((distro) => ["doctor", "preflight"].map((purpose) => [distro, purpose]));

describe.for(CASES)("a healthy lab of %s, in the %s", ([distro, purpose]) => {
  const count = partsOf(healthy(distro, purpose)).length;

  test("is healthy while all is seen", () => {
    expect(judge(healthy(distro, purpose))).toMatchObject({ ok: true, causes: [] });
  });

  test("has no fault, whichever parts ran out of time or were never run", () => {
    const indices = Array.from({ length: count }, (_, index) => index);
    const parts = fc.oneof(fc.subarray(indices, { maxLength: 6 }), fc.subarray(indices));
    const gates = fc.subarray(healthy(distro, purpose).gates?.map(({ id }) => id) ?? []);
    const property = fc.property(parts, gates, fc.boolean(), (chosen, blindGates, neverRun) => {
      const evidence = healthy(distro, purpose);
      for (const id of blindGates) {
        failGate(evidence, id, [NODE], "cannot resolve; refuses the password; expected active: no reply in 5 s");
        evidence.gates.find((gate) => gate.id === id).unseen = true;
      }
      const all = partsOf(evidence);
      const mayBeAbsent = (key) => !["view", "alarms", "health", "answer"].includes(key);
      for (const [object, key] of chosen.map((index) => all[index]))
        object[key] = neverRun && mayBeAbsent(key) ? undefined : UNSEEN;
      expectNoFault(evidence);
    });
    fc.assert(property, { seed: 18, numRuns: 40 });
  });

  test("nor with any one part of a node unseen", () => {
    for (let index = 0; index < count; index++) {
      const evidence = healthy(distro, purpose);
      const [object, key] = partsOf(evidence)[index];
      if (["ill-1", "ill-3"].some((name) => object === evidence.nodes[name].said)) continue;
      object[key] = UNSEEN;
      expectNoFault(evidence);
    }
  });
});

test("those labs put every cause to the test", () => {
  expect(CAUSES.filter(({ kinds }) => kinds?.every((distro) => !(distro in KINDS)))).toEqual([]);
});

test.for([
  ["docker.down", (evidence, part) => (evidence.nodes[NODE].said.docker = part)],
  ["ssh.forwarding", (evidence, part) => (evidence.nodes[NODE].tunnels.port = part)],
  ["node.unreachable", (evidence, part) => (evidence.nodes[NODE] = part)],
  ["etcd.no-quorum", (evidence, part) => (evidence.etcd[1].view = part)],
])("%s needs a refusal, and what was not seen is never a pass", ([id, edit]) => {
  expect(idsOf(judge(recording((evidence) => edit(evidence, { error: "refused" }))))).toEqual([id]);
  expect(idsOf(judge(recording((evidence) => edit(evidence, UNSEEN))))).toEqual(["unknown"]);
});

test("a fault on one node is named while the same question is unseen on another", () => {
  const evidence = recording(({ nodes }) => {
    nodes["ill-1"].said.services = UNSEEN;
    nodes[NODE].said.services = nodes[NODE].said.services.replace("kubelet running", "kubelet exited");
  });
  expect(judge(evidence).causes).toMatchObject([{ id: "kubelet.stopped", nodes: [NODE] }]);
});

describe("a bundle of format 1", () => {
  const folder = mkdtempSync(join(tmpdir(), "bundle-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  const reopened = async (edit) => {
    await writeBundle(join(folder, "old.tar.gz"), { ...recording(edit), format: 1 }, "report");
    return readBundle(join(folder, "old.tar.gz"));
  };

  test("opens whole", async () => {
    expect(await reopened()).toEqual(recording());
  });

  test.for([
    ["unknown", ({ said }) => (said.docker = { error: "the command hangs" })],
    [
      "unknown",
      ({ tunnels }) => (tunnels.port = { error: "On ill-2, `printenv SSH_CONNECTION` did not finish within 5 s." }),
    ],
    ["docker.down", ({ said }) => (said.docker = { error: "Cannot connect to the Docker daemon" })],
    [
      undefined,
      (node) => (node.registry = { image: "a", status: 500, message: "TLS handshake timeout", mustExist: true }),
    ],
  ])("tells its timeouts from its refusals: %s", async ([id, edit]) => {
    expect(idsOf(judge(await reopened(({ nodes }) => edit(nodes[NODE]))))).toEqual(id ? [id] : []);
  });
});
