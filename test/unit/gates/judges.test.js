import { describe, expect, test } from "vitest";
import { apiEndpoint, apiReady } from "../../../engine/gates/cluster/api.js";
import { dnsService } from "../../../engine/gates/cluster/dns-service.js";
import { gateError } from "../../../engine/gates/run.js";
import { ingressResponse, ingressUrl } from "../../../engine/gates/cluster/ingress.js";
import { networkPods, pairsOf } from "../../../engine/gates/cluster/network-pods.js";
import { networkProbe } from "../../../engine/gates/cluster/network-probe.js";
import { nodesReady } from "../../../engine/gates/cluster/nodes-ready.js";
import { podSchema, summarisePod } from "../../../engine/gates/probe/pod-status.js";

const OK = { status: 200, body: "ok" };
const REFUSED = { error: "refused" };

function expectFailure(verdict, nodes, summary, fix = /\w/) {
  expect(verdict).toMatchObject({ status: "fail", nodes });
  expect(verdict.summary).toMatch(summary);
  expect(verdict.fix).toMatch(fix);
}

describe("api.ready", () => {
  const judge = (answer) =>
    apiReady.judge([
      { node: "a", answer: OK },
      { node: "b", answer },
    ]);
  const body =
    "[+]ping ok\n[-]etcd failed: reason withheld\n[-]informer-sync failed: reason withheld\nreadyz check failed";

  test("passes", () => expect(judge(OK).status).toBe("pass"));
  test("names a silent server", () => expectFailure(judge(REFUSED), ["b"], /^b: .*refused/));
  test("names failing sub-checks", () =>
    expectFailure(judge({ status: 500, body }), ["b"], "failing: etcd, informer-sync)"));
  test("blames no server that only waits for etcd", () =>
    expectFailure(judge({ status: 500, body: "[-]etcd failed\n[-]etcd-readiness failed" }), [], "b: "));
  test("fails on a refused login", () => expectFailure(judge({ status: 401, body: "no" }), ["b"], "HTTP 401"));
});

test("api.endpoint passes, fails without blaming a node, or does not apply", () => {
  const server = "https://192.0.2.1:6443";
  expect(apiEndpoint.judge({ server, answer: OK }).status).toBe("pass");
  expectFailure(apiEndpoint.judge({ server, answer: REFUSED }), [], server);
  expectFailure(apiEndpoint.judge({ server, answer: { status: 502, body: "" } }), [], "HTTP 502");
  expect(apiEndpoint.judge({ server })).toMatchObject({ status: "skipped", summary: expect.stringMatching("bastion") });
});

describe("nodes.ready", () => {
  const good = { node: "a", registered: true, ready: { status: "True" }, leaseAgeSeconds: 3, kubelet: OK };
  const judge = (changes) => nodesReady.judge([good, { ...good, node: "b", ...changes }]);

  test.each([20, -20])("passes with a lease age of %i s", (leaseAgeSeconds) => {
    expect(judge({ leaseAgeSeconds }).status).toBe("pass");
  });
  test.each([
    [{ kubelet: REFUSED }, "kubelet does not answer"],
    [{ kubelet: { status: 500, body: "[-]syncloop" } }, "syncloop"],
    [{ registered: false, ready: undefined }, "not registered"],
    [{ ready: undefined }, "Ready is not reported"],
    [{ ready: { status: "False", message: "cni plugin not initialized" } }, "Ready is False, expected True (cni"],
    [{ leaseAgeSeconds: undefined }, "no lease"],
    [{ leaseAgeSeconds: 21 }, "21 s old"],
    [{ leaseAgeSeconds: -21 }, "21 s ahead"],
  ])("fails on %j", (changes, phrase) => expectFailure(judge(changes), ["b"], phrase));
});

describe("network.probe", () => {
  function judge(status) {
    const pod = podSchema.parse({ metadata: { name: "p", creationTimestamp: "" }, status });
    return networkProbe.judge({ image: "box:1", pods: [{ node: "a", address: "10.42.0.2" }, summarisePod("b", pod)] });
  }
  const waiting = (reason, more) => ({
    phase: "Pending",
    containerStatuses: [{ state: { waiting: { reason } }, ...more }],
  });
  const noHttpd = { lastState: { terminated: { exitCode: 127, message: "httpd: not found" } } };

  test("passes", () => {
    const running = { phase: "Running", podIP: "10.42.1.2", containerStatuses: [{ state: { running: {} } }] };
    expect(judge(running).status).toBe("pass");
  });
  test.each([
    [{ phase: "Pending" }, "kubelet has not taken it up", /kubelet's log/, false],
    [{ phase: "Failed", reason: "Evicted", message: "low on disk" }, "Evicted: low on disk", /kubelet's log/, false],
    [waiting("ContainerCreating"), "ContainerCreating", /network plugin/, false],
    [waiting("ImagePullBackOff"), "ImagePullBackOff", /gates\.image.*box:1/, false],
    [waiting("InvalidImageName"), "InvalidImageName", /gates\.image/, true],
    [waiting("CrashLoopBackOff", noHttpd), "httpd: not found", /gates\.image/, true],
  ])("fails on %j", (status, phrase, fix, final) => {
    expectFailure(judge(status), ["b"], phrase, fix);
    expect(judge(status).final).toBe(final);
  });
});

describe("network.pods", () => {
  const ports = [
    { protocol: "tcp", port: 10250, from: ["nodes"] },
    { protocol: "udp", port: 8472, from: ["nodes"] },
    { protocol: "udp", port: 30000, lastPort: 32767, from: ["anywhere"] },
  ];
  function judge(failure, nodes = ["a", "b", "c"]) {
    const transfers = pairsOf(nodes).map(([from, to]) => ({ from, to, ...([from, to].includes("b") && { failure }) }));
    return networkPods.judge({ ports, transfers });
  }

  test("passes", () => expect(judge(undefined).status).toBe("pass"));
  test("does not apply to one node", () => expect(judge(undefined, ["a"]).status).toBe("skipped"));
  test("blames the node that is cut off, and names the overlay's port", () => {
    expectFailure(judge({ size: "small", cause: "no answer" }), ["b"], /^b: .*4 of 6 pairs.*no answer/, "(8472/udp)");
  });
  test("tells a size problem from a closed port", () => {
    expectFailure(judge({ size: "large", cause: "no answer" }), ["b"], "large ones fail", /MTU.*offload/);
  });
});

describe("dns.service", () => {
  // As BusyBox 1.37 prints them.
  const SERVER = "Server:\t\t10.43.0.10\nAddress:\t10.43.0.10:53\n\n";
  const answer = (address) => `${SERVER}Name:\tp.kube-system.svc.cluster.local\nAddress: ${address}\n\n`;
  const UNKNOWN = `${SERVER}** server can't find p.kube-system.svc.cluster.local: NXDOMAIN\n\n`;
  const RIGHT = answer("10.43.0.1");
  function judge(first, second, readyEndpoints = 1) {
    const lookups = [
      { node: "a", output: first },
      { node: "b", output: second },
    ];
    return dnsService.judge({ service: { name: "p.kube-system", address: "10.43.0.1" }, readyEndpoints, lookups });
  }

  test("passes", () => expect(judge(RIGHT, RIGHT).status).toBe("pass"));
  test.each([
    [answer("10.43.0.11"), /expected 10\.43\.0\.1 .* got: 10\.43\.0\.11/],
    [UNKNOWN, "NXDOMAIN"],
    ["", "no answer"],
    [REFUSED, "refused"],
  ])("blames the one node that got %j", (output, phrase) => expectFailure(judge(RIGHT, output), ["b"], phrase));
  test("blames the service when every node fails", () => {
    expectFailure(judge(UNKNOWN, UNKNOWN, 0), [], "kube-system/kube-dns has 0 ready endpoints");
    expectFailure(judge(UNKNOWN, UNKNOWN, REFUSED), [], "kube-system/kube-dns could not be read");
  });
});

test("ingress.response blames the node that was dialled", () => {
  const good = { node: "a", from: "b" };
  expect(ingressResponse.judge([good]).status).toBe("pass");
  expect(ingressResponse.judge([]).status).toBe("skipped");
  expectFailure(ingressResponse.judge([good, { node: "b", from: "a", error: "got HTTP 404" }]), ["b"], /^b: .*404/);
  expectFailure(ingressResponse.judge({ error: "the cluster has no IngressClass" }), [], "IngressClass");
});

test("ingress.url passes, fails without blaming a node, or does not apply", () => {
  const url = "http://192.0.2.1";
  expect(ingressUrl.judge({ url }).status).toBe("pass");
  expectFailure(ingressUrl.judge({ url, ...REFUSED }), [], url);
  expect(ingressUrl.judge({ notDialled: "why" })).toMatchObject({ status: "skipped", summary: "why" });
});

test("gateError holds every failed gate, and nothing else is an error", () => {
  const others = ["pass", "warn", "skipped"].map((status) => ({ id: status, status, nodes: ["z"], summary: "z" }));
  const failed = (id, nodes) => ({ id, status: "fail", nodes, summary: `${id} is bad`, fix: `Repair ${id}.` });
  expect(gateError(others)).toBeUndefined();
  const error = gateError([...others, failed("one", ["a"]), failed("two", ["a", "b"])]);
  expect(error.exitCode).toBe(6);
  expect(error.fields).toMatchObject({ subject: "a, b", fix: "Repair one.\nRepair two." });
  expect(error.message).toBe("The gate one failed. one is bad\nThe gate two failed. two is bad");
});
