import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { toMerged } from "es-toolkit";
import { afterAll, expect, test } from "vitest";
import { asInstalled, stateToAdopt } from "../../../engine/distros/rke/adopt.js";
import { planFromArgs } from "../../../engine/lab/load.js";
import { testContext } from "../../support/context.js";

const KEY = { certificatePEM: "certificate", keyPEM: "the private key" };
const NODE = { name: "one", address: "192.0.2.11", kubernetesName: "one.example.test" };
const UNFINISHED = { desiredState: { certificatesBundle: { "kube-ca": KEY, "kube-admin": KEY } }, currentState: {} };

const folder = mkdtempSync(join(tmpdir(), "adopt-"));
const plan = planFromArgs(
  { name: "mine", target: "existing", nodes: [NODE], cluster: { kind: "rke", adopt: "cluster.rkestate" } },
  folder,
);
const rkeConfig = {
  kubernetesVersion: plan.cluster.release,
  services: { kubeApi: { serviceClusterIpRange: "10.43.0.0/16" }, kubeController: { clusterCidr: "10.42.0.0/16" } },
  nodes: [
    { hostnameOverride: NODE.kubernetesName, internalAddress: NODE.address, role: ["worker", "etcd", "controlplane"] },
  ],
};
const stateWith = (changes) => ({ ...UNFINISHED, currentState: { rkeConfig: toMerged(rkeConfig, changes) } });

function adopt(content) {
  writeFileSync(join(folder, "cluster.rkestate"), typeof content === "string" ? content : JSON.stringify(content));
  try {
    return JSON.parse(stateToAdopt(plan));
  } catch (error) {
    return error.fields;
  }
}

afterAll(() => rmSync(folder, { recursive: true }));

test("the state of the cluster that the lab describes is taken whole", () => {
  expect(adopt(stateWith({ unknownToUs: 1 }))).toEqual(stateWith({ unknownToUs: 1 }));
});

test.each([
  [{ kubernetesVersion: "v1.20.4-rancher1-1" }, "the cluster runs v1.20.4-rancher1-1"],
  [{ nodes: [{ hostnameOverride: "one" }] }, "only the cluster has one at 192.0.2.11"],
  [{ nodes: [{ internalAddress: "192.0.2.12" }] }, "only the lab has one.example.test at 192.0.2.11"],
  [{ services: { kubeController: { clusterCidr: "10.50.0.0/16" } } }, "its ranges are 10.50.0.0/16 and 10.43.0.0/16"],
  [{ addons: "kind: Namespace" }, "rke would delete"],
])("a cluster with %j is refused", (changes, difference) => {
  expect(adopt(stateWith(changes))).toMatchObject({
    code: "adopt.differs",
    message: expect.stringContaining(difference),
  });
});

test.each([
  ["an unfinished install", UNFINISHED, "never finished"],
  ["a file cut short", JSON.stringify(UNFINISHED).slice(0, -20), "it is no state of rke"],
])("%s is refused, without a word of its keys", (_, content, cause) => {
  const refusal = adopt(content);
  expect(refusal).toMatchObject({ code: "adopt.no-state", message: expect.stringContaining(cause) });
  expect(JSON.stringify(refusal)).not.toContain(KEY.keyPEM);
});

test("nodes that were wiped since are not taken for the cluster", async () => {
  const hosts = { get: () => ({ run: async () => ({ exitCode: 1 }) }) };
  await expect(asInstalled(stateWith({}), { plan, machines: [], hosts }, testContext())).rejects.toMatchObject({
    fields: { code: "adopt.no-cluster" },
  });
});
