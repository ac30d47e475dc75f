import { expect, test } from "vitest";
import { stateOf } from "../../../engine/addons/rancher/client.js";
import { nameForPods, nameForWorkstation } from "../../../engine/addons/gates/rancher-name.js";
import { rancherAnswers, rancherLogin } from "../../../engine/addons/gates/rancher.js";
import { diagnose } from "../../../engine/doctor/diagnose.js";
import { testContext } from "../../support/context.js";
import { planOf } from "../spec/labs.js";

const NAME = { hostname: "rancher.192-0-2-11.sslip.io", address: "192.0.2.11" };
const podsSay = (...answers) =>
  nameForPods.judge({ ...NAME, lookups: answers.map((answer, index) => ({ node: `n${index}`, answer })) });

test("a name that pods resolve passes, to whatever address", () => {
  expect(podsSay("192.0.2.11", "192.0.2.50, 192.0.2.51").status).toBe("pass");
});

test("a denial or a loopback address ends the wait, and silence does not", () => {
  expect(podsSay("** server can't find it: NXDOMAIN")).toMatchObject({
    status: "fail",
    nodes: [],
    final: true,
    fix: expect.stringContaining("rebind protection"),
  });
  expect(podsSay("127.0.0.1")).toMatchObject({
    status: "fail",
    final: true,
    summary: expect.stringContaining("that pod itself"),
  });
  expect(podsSay("no answer in 3 s")).toMatchObject({ status: "fail", final: false });
});

test("one node whose pods fail is blamed", () => {
  expect(podsSay("192.0.2.11", "no answer in 3 s")).toMatchObject({ status: "fail", nodes: ["n1"] });
});

test("the workstation's failure says which record to add", () => {
  for (const answer of [[], { error: "EAI_AGAIN" }]) {
    expect(nameForWorkstation.judge({ ...NAME, answer })).toMatchObject({
      status: "fail",
      fix: expect.stringContaining("with the address 192.0.2.11"),
    });
  }
});

test("one silent node is that node's fault, all of them are Rancher's, and none is no pass", () => {
  const judge = (...errors) =>
    rancherAnswers.judge({ answers: errors.map((error, index) => ({ node: `n${index}`, error })) });
  expect([judge(undefined, "refused"), judge("503", "503"), judge()]).toMatchObject(
    [["n1"], [], []].map((nodes) => ({ status: "fail", nodes })),
  );
});

test("a login as nobody is no login", () => {
  expect(rancherLogin.judge({}).status).toBe("fail");
});

test("a lab with only the container gets its cause from the gates", async () => {
  const plan = planOf({ cluster: "none", rancher: { install: "docker" } });
  const verdict = rancherAnswers.judge({ container: "demo-1", answers: [{ node: "demo-1", error: "refused" }] });
  const { causes } = await diagnose(
    { plan, machines: [], endpoints: {} },
    [{ id: rancherAnswers.id, ...verdict }],
    testContext(),
  );
  expect(causes).toMatchObject([
    { id: "rancher.down", nodes: ["demo-1"], fix: expect.stringContaining("docker logs") },
  ]);
});

test("a cluster that Rancher calls active before any agent has connected is not", () => {
  const connected = (status) => ({ state: "active", conditions: [{ type: "Connected", status }] });
  expect([{ state: "active" }, connected("False"), connected("True")].map(stateOf)).toEqual([
    "not connected",
    "not connected",
    "active",
  ]);
});
