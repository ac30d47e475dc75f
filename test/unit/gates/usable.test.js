import { expect, test } from "vitest";
import { apiAggregated } from "../../../engine/gates/cluster/aggregated.js";
import { workloadDeployment } from "../../../engine/gates/cluster/deployment.js";
import { apiObjects, apiTokens } from "../../../engine/gates/cluster/objects.js";

const NODES = ["a", "b", "c"];
const handovers = (fails) =>
  NODES.flatMap((from) =>
    NODES.map((to) => ({ from, to, answer: fails(from, to) ? { error: "invalid signature" } : true })),
  );
const DOWN = { error: 'HTTP 500: failed calling webhook "a.test": service "a" not found' };
const DENIED = { error: 'HTTP 400: admission webhook "a.test" denied the request: label it' };

test("the API server that disagrees with the others is blamed", () => {
  expect(apiTokens.judge(handovers(() => false)).status).toBe("pass");
  const odd = handovers((from, to) => (from === "b") !== (to === "b"));
  expect(apiTokens.judge(odd)).toMatchObject({ status: "fail", nodes: ["b"] });
  expect(apiObjects.judge({ namespace: true, secrets: odd })).toMatchObject({ status: "fail", nodes: ["b"] });
});

test("a webhook that cannot be called fails the gates, and blames no node. One that says no is a warning", () => {
  const verdicts = (answer) => [
    apiObjects.judge({ namespace: answer, secrets: [] }),
    apiObjects.judge({ namespace: true, secrets: NODES.map((from) => ({ from, answer })) }),
    workloadDeployment.judge({ stage: "refused", why: answer }),
    workloadDeployment.judge({ stage: "no-pod", why: answer.error }),
  ];
  for (const verdict of verdicts(DOWN))
    expect(verdict).toMatchObject({ status: "fail", nodes: [], summary: expect.stringContaining("a.test") });
  for (const verdict of verdicts(DENIED)) expect(verdict.status).toBe("warn");
});

test.for(["no-pod", "unscheduled", "starting"])("a Deployment that stays at %s fails", (stage) => {
  expect(workloadDeployment.judge({ stage }).status).toBe("fail");
});

test("an aggregated API that was not seen to answer fails", () => {
  const api = { name: "v1beta1.metrics.k8s.io", service: "kube-system/metrics-server" };
  expect(apiAggregated.judge([{ ...api, answer: true }]).status).toBe("pass");
  expect(apiAggregated.judge([{ ...api, answer: { error: "no reply", unseen: true } }])).toMatchObject({
    status: "fail",
    summary: expect.stringContaining(api.name),
  });
});
