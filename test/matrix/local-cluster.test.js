// A real cluster of another shape, through `recreate` and the loss of a machine. The tests run in order.
import { afterAll, beforeAll, expect, test } from "vitest";
import { makeLab } from "../support/lab.js";
import { expectExit, nodeSettings, withGuests } from "../support/local-lab.js";

const nodes = [
  ["etcd", "controlplane"],
  ["etcd", "controlplane", "worker"],
  ["etcd", "infra"],
].map((roles) => ({ roles }));

let lab;

const status = async () => expectExit(await lab.labwright(["status", "--json"])).json;
const kubectl = async (...args) => expectExit(await lab.labwright(["kubectl", "--", ...args])).stdout;
const versions = () => kubectl("get", "nodes", "-o", "jsonpath={.items[*].status.nodeInfo.kubeletVersion}");

beforeAll(async () => {
  lab = await makeLab({ name: "split", nodes });
});

afterAll(async () => {
  await lab.labwright(["destroy", "--yes"]);
  lab.remove();
});

test("a mix of roles passes every gate, with ingress on the infra node alone", async () => {
  expectExit(await lab.labwright(["up"]));
  const where = "jsonpath={.items[*].spec.nodeName}";
  expect(await kubectl("-n", "ingress", "get", "pods", "-l", "app=traefik", "-o", where)).toBe("split-3");
});

test("a deleted machine with every role is rebuilt and joins again, and the cluster's data stays", async () => {
  await kubectl("create", "configmap", "kept");
  await withGuests("split", (guests) => guests["split-2"].remove({ force: true, v: true }));
  expect(expectExit(await lab.labwright(["up"])).stderr).toContain("Join split-2 to the cluster");
  expect(await kubectl("get", "configmap", "kept", "-o", "name")).toBe("configmap/kept");
});

test("a changed setting reaches the running cluster", async () => {
  const settings = { services: { kubelet: { extra_args: { "max-pods": "42" } } } };
  lab.write({ name: "split", nodes, cluster: { kind: "rke", settings } });
  expectExit(await lab.labwright(["up"]));
  expect(await kubectl("get", "nodes", "-o", "jsonpath={.items[*].status.capacity.pods}")).toBe("42 42 42");
});

test("recreate gives the same cluster on new machines, without the data", async () => {
  const [old, settings, oldVersions] = [await status(), await nodeSettings(lab.labwright), await versions()];
  expectExit(await lab.labwright(["recreate", "--yes"]));
  const renewed = await status();
  expect(renewed).toEqual({ ...old, nodes: old.nodes.map((node) => ({ ...node, instanceId: expect.any(String) })) });
  for (const { instanceId } of old.nodes) expect(JSON.stringify(renewed)).not.toContain(instanceId);
  expect([await nodeSettings(lab.labwright), await versions()]).toEqual([settings, oldVersions]);
  expect(await kubectl("get", "configmap", "kept", "--ignore-not-found")).toBe("");
});
