import { describe, expect, test } from "vitest";
import { isLateReply } from "../../../engine/doctor/evidence/docker.js";
import { CAUSES, judge, asPreflight, failGate, recording } from "./recording.js";

const NODE = "ill-2";
const causesAfter = (...edits) => judge(recording((evidence) => edits.forEach((edit) => edit(evidence)))).causes;
const onNode = (facts, said) => (evidence) => {
  Object.assign(evidence.nodes[NODE], facts);
  Object.assign(evidence.nodes[NODE].said, said);
};
const busyWorkstation = (evidence) => (evidence.workstation = { cpus: 2, average: 96.4, slowdown: 47 });
const crowded = onNode({ answerSeconds: 3 }, { load: "61.20 30.00 10.00 70/500 99\n2" });
const notReady = (evidence) => {
  evidence.cluster.nodes.find(({ name }) => name === NODE).conditions = [{ type: "Ready", status: "Unknown" }];
  failGate(evidence, "nodes.ready", [NODE]);
};
const controllerOf = ({ cluster }) =>
  cluster.pods.find(({ node, labels }) => node === NODE && labels.app === "traefik");

describe("starvation", () => {
  test("of a node is a cause with its load, and takes in what follows from it", () => {
    expect(causesAfter(crowded, notReady)).toMatchObject([
      {
        id: "node.starved",
        nodes: [NODE],
        evidence: ["ill-2: the load is 61.2, and 70 processes want its 2 CPUs"],
        consequences: [{ id: "node.not-ready" }, { id: "nodes.ready" }],
      },
    ]);
  });

  test("of the workstation explains the nodes' too", () => {
    expect(causesAfter(busyWorkstation, crowded)).toMatchObject([
      { id: "workstation.starved", evidence: [expect.stringContaining("47 times"), "The load is 96.4, on 2 CPUs"] },
    ]);
  });

  test("of memory counts", () => {
    const load = "1.00 1.00 1.00 1/500 99\n2\nsome avg10=80.00 avg60=1\nfull avg10=55.10 avg60=1";
    expect(causesAfter(onNode({ answerSeconds: 3 }, { load }))).toMatchObject([{ id: "node.starved" }]);
  });

  test.for([
    ["has ended", "61.20 30.00 10.00 2/500 99\n2"],
    ["comes in bursts", "61.20 30.00 10.00 70/500 99\n2\n61.20 30.00 10.00 3/500 99"],
    ["is one burst", "1.20 1.00 1.00 70/500 99\n2"],
  ])("is not named for a load that %s", ([, load]) => {
    expect(causesAfter(onNode({ answerSeconds: 3 }, { load }))).toEqual([]);
  });

  test("hides no fault, and comes after it", () => {
    const stopped = ({ nodes }) =>
      (nodes["ill-1"].said.services = nodes["ill-1"].said.services.replace("kubelet running", "kubelet exited"));
    expect(causesAfter(busyWorkstation, stopped).map(({ id }) => id)).toEqual([
      "kubelet.stopped",
      "workstation.starved",
    ]);
  });

  test("refuses no install, nor does the slow disk that it feigns", () => {
    expect(causesAfter(asPreflight, busyWorkstation, crowded, onNode({ syncMilliseconds: [400] }))).toEqual([]);
  });

  test("ends no wait", () => {
    expect(CAUSES.filter(({ isSlowness, hopelessIn }) => isSlowness && hopelessIn)).toEqual([]);
  });
});

test("a slow command explains a gate that could not observe, and none that saw a fault", () => {
  const slow = onNode({ slow: { docker: 20 } });
  const failed = (evidence) => failGate(evidence, "ingress.url", []);
  const blind = (evidence) => (evidence.gates.find(({ id }) => id === "ingress.url").unseen = true);
  expect(causesAfter(slow, failed, blind)).toMatchObject([{ id: "node.slow", evidence: ["ill-2: 20 s for docker"] }]);
  expect(causesAfter(slow, failed).map(({ id }) => id)).toEqual(["node.slow", "unknown"]);
});

test("two clocks that were slow to read do not put the third in the wrong", () => {
  const slowly = ({ nodes }) => ["ill-1", "ill-3"].forEach((name) => (nodes[name].clock = { ahead: 30, within: 31 }));
  expect(causesAfter(slowly)).toEqual([]);
});

describe("a refused ingress port", () => {
  const refused = ({ mesh }) => {
    for (const probe of mesh.probes.filter(({ to, port }) => to === NODE && [80, 443].includes(port)))
      Object.assign(probe, { outcome: "blocked", detail: "rejected", seenAs: undefined });
  };
  const pulling = (evidence) => {
    const pull = { image: "registry.test/ingress:1", state: "pulling", ageSeconds: 40 };
    Object.assign(controllerOf(evidence), { ready: false, started: false, reason: "ContainerCreating", pull });
    evidence.nodes[NODE].said.downloads = "3145728 10485760";
    failGate(evidence, "ingress.response", [NODE]);
  };

  test("is the pull's doing while the controller has not started", () => {
    expect(causesAfter(refused, pulling)).toMatchObject([
      { id: "pod.pulling", nodes: [NODE], evidence: ["ill-2: pulling for 40 s, 3.0 of 10.0 MiB"] },
    ]);
  });

  test("does not make preflight refuse a node of the cluster", () => {
    expect(causesAfter(refused, asPreflight)).toEqual([]);
  });

  test("is blocked once the controller is ready, or before there is a cluster", () => {
    const blocked = [{ id: "network.port-blocked", nodes: [NODE] }];
    const noCluster = (evidence) => {
      evidence.mesh.holders = [];
      evidence.nodes[NODE].certificates = { others: [] };
    };
    expect(causesAfter(refused)).toMatchObject(blocked);
    expect(causesAfter(refused, asPreflight, noCluster)).toMatchObject(blocked);
  });

  test("is told under a fault of forwarding, which it passes through", () => {
    const noForwarding = ({ nodes }) =>
      (nodes[NODE].said.kernel = nodes[NODE].said.kernel.replace("ip_forward:1", "ip_forward:0"));
    expect(causesAfter(refused, noForwarding).map(({ id }) => id)).toEqual(["kernel.forwarding-off"]);
  });
});

describe("a slow registry", () => {
  test.for([
    ["net/http: TLS handshake timeout", true],
    ["context deadline exceeded (Client.Timeout exceeded while awaiting headers)", true],
    ["request canceled while waiting for connection (Client.Timeout exceeded while awaiting headers)", false],
    ["dial tcp: lookup registry.test: no such host", false],
  ])("%s is a late reply: %s", ([message, expected]) => {
    expect(isLateReply(message)).toBe(expected);
  });

  test("is a warning in preflight", () => {
    const late = onNode({ registry: { error: "no reply from docker:80 in 20 s", unseen: true } });
    const { ok, checks } = judge(recording((evidence) => [asPreflight, late].forEach((edit) => edit(evidence))));
    expect([ok, checks.find(({ id }) => id === "preflight.registry").status]).toEqual([true, "warn"]);
  });

  test("ends no install, even if it cannot be reached for a moment", () => {
    expect(CAUSES.find(({ id }) => id === "registry.unreachable").hopelessIn).toBeUndefined();
  });
});
