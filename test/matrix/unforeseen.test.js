// Faults that no cause was written for, on one real lab. Each test leaves it healthy.
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterEach, expect, test } from "vitest";
import { expectHealthy, kubectl, lab, labwright, on, useSharedLab } from "../support/ill-lab.js";
import { expectExit } from "../support/local-lab.js";

useSharedLab();

const RECORD = join(lab.home, "labs/ill/health.json");
const undos = [];
const apply = async (object) =>
  expectExit(await lab.labwright(["kubectl", "--", "apply", "-f", "-"], { input: JSON.stringify(object) }));
const gateOf = ({ checks }, id) => checks.find((check) => check.id === id);

async function expectFirst(cause) {
  const diagnosis = await labwright(6, "doctor");
  expect(diagnosis.causes[0], JSON.stringify(diagnosis.causes, null, 1)).toMatchObject(cause);
  return diagnosis;
}

function forgetRecord() {
  renameSync(RECORD, `${RECORD}.kept`);
  undos.push(() => renameSync(`${RECORD}.kept`, RECORD));
}

afterEach(async () => {
  for (const undo of undos.splice(0)) await undo();
  await expectHealthy();
}, 300_000);

test("nothing has changed on a lab that was only stopped and started, and the record holds no key", async () => {
  expect(await labwright(0, "doctor")).toMatchObject({ causes: [], changes: [], differences: [], workloads: [] });
  const keys = await on("ill-1", "sed -sn 3p /etc/kubernetes/ssl/*-key.pem");
  const record = readFileSync(RECORD, "utf8");
  expect(keys.split("\n").filter((line) => record.includes(line))).toEqual([]);
  forgetRecord();
  expect(await labwright(0, "doctor")).toMatchObject({ causes: [], differences: [] });
});

test("a damaged record is a warning", async () => {
  forgetRecord();
  writeFileSync(RECORD, '{"format": 1, "nodes": {');
  expect(gateOf(await labwright(0, "doctor"), "doctor.changes")).toMatchObject({
    status: "warn",
    summary: expect.stringContaining("damaged"),
  });
});

test("a webhook whose Service is gone", async () => {
  const rules = [
    { apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["secrets", "namespaces"] },
  ];
  const clientConfig = { service: { namespace: "default", name: "vault" } };
  await apply({
    ...{
      apiVersion: "admissionregistration.k8s.io/v1",
      kind: "MutatingWebhookConfiguration",
      metadata: { name: "vault" },
    },
    webhooks: [
      {
        name: "inject.vault.test",
        failurePolicy: "Fail",
        sideEffects: "None",
        admissionReviewVersions: ["v1"],
        rules,
        clientConfig,
      },
    ],
  });
  undos.push(() => kubectl("delete", "mutatingwebhookconfiguration", "vault"));
  const diagnosis = await expectFirst({
    id: "api.webhook-down",
    summary: expect.stringMatching(/inject\.vault\.test .* default\/vault, which does not exist/),
  });
  expect(gateOf(diagnosis, "api.objects").status).toBe("fail");
});

test("an APIService whose Service is gone", async () => {
  const name = "v1beta1.metrics.k8s.io";
  const callService = (service) =>
    kubectl("patch", "apiservice", name, "-p", JSON.stringify({ spec: { service: { name: service } } }));
  await callService("gone");
  undos.push(() => callService("metrics-server"));
  const diagnosis = await expectFirst({ id: "api.aggregated-down", summary: expect.stringContaining(name) });
  expect(gateOf(diagnosis, "api.aggregated").status).toBe("fail");
});

test("a role that has lost a right, with a record and without, and `repair` gives it back", async () => {
  const role = JSON.parse(await kubectl("get", "clusterrole", "system:coredns", "-o", "json"));
  await apply({ ...role, rules: role.rules.filter(({ resources }) => !resources.includes("endpointslices")) });
  await kubectl("-n", "kube-system", "delete", "pods", "-l", "k8s-app=kube-dns");
  const summary = expect.stringMatching(/ClusterRole system:coredns lacks the right to \w+ endpointslices/);
  await expectFirst({ id: "change.since-healthy", nodes: [], summary });
  forgetRecord();
  await expectFirst({ id: "error.traced", summary });
  undos.pop()();
  expect((await labwright(2, "repair")).error.code).toBe("not-confirmed");
  expect((await labwright(0, "repair", "--yes")).repairs).toMatchObject([{ id: "undo" }]);
});

test("a plugin that was moved away, which no record can bring back", async () => {
  await on("ill-2", "mv /opt/cni/bin/loopback /root/");
  undos.push(() => on("ill-2", "mv /root/loopback /opt/cni/bin/"));
  const { causes } = await expectFirst({ nodes: ["ill-2"], summary: "ill-2: /opt/cni/bin/loopback is missing" });
  expect(causes[0].evidence.join()).toContain('failed to find plugin "loopback"');
  expect(causes[0].fix).not.toContain("repair");
});

test("a line that is not JSON in daemon.json, before Docker restarts and after, in a bundle too", async () => {
  const line = Number(await on("ill-3", "echo oops >>/etc/docker/daemon.json; wc -l </etc/docker/daemon.json"));
  const summary = expect.stringContaining(`/etc/docker/daemon.json is not JSON at line ${line}`);
  await expectFirst({ id: "boot.will-fail", nodes: ["ill-3"], summary });
  await on("ill-3", "! systemctl restart docker");
  const cause = { id: "change.since-healthy", nodes: ["ill-3"], summary };
  const { changes } = await expectFirst(cause);
  expect(changes[0]).toEqual({ nodes: ["ill-3"], summary: `/etc/docker/daemon.json has a new line ${line}` });
  expect((await labwright(6, "doctor", "--from", (await labwright(0, "bundle")).path)).causes[0]).toMatchObject(cause);
  await labwright(0, "repair", "--yes");
  expect(await on("ill-3", "tail -n 1 /var/backups/labwright/*daemon.json")).toBe("oops");
});

test("without a record, an API server that signs with another key is unlike its peers", async () => {
  const key = "/etc/kubernetes/ssl/kube-service-account-token-key.pem";
  await on(
    "ill-2",
    `cp -p ${key} /root/key; cp /etc/kubernetes/ssl/kube-proxy-key.pem ${key}; docker restart -t 0 kube-apiserver`,
  );
  undos.push(() => on("ill-2", `mv /root/key ${key}; docker restart -t 0 kube-apiserver`));
  forgetRecord();
  await expect
    .poll(async () => gateOf(await labwright(6, "check"), "api.tokens"), { timeout: 120_000 })
    .toMatchObject({ status: "fail", nodes: ["ill-2"] });
  await expectFirst({ id: "change.unlike-peers", nodes: ["ill-2"], summary: expect.stringContaining(key) });
});

test.each([["hostname ill-1.lab.test"], ["echo ill-1 >/etc/hostname"]])(
  "two nodes with one hostname: %s",
  async (script) => {
    await on("ill-2", script);
    undos.push(() => on("ill-2", "echo ill-2 >/etc/hostname; hostname ill-2"));
    await expectFirst({ id: "identity.duplicate-hostname", nodes: ["ill-1", "ill-2"] });
  },
);

test("a secret in a changed file or object reaches no bundle", async () => {
  await on("ill-1", "echo '# password = hunter2-in-hosts' >>/etc/hosts; echo hunter2-in-a-file >/etc/kubernetes/note");
  await kubectl("-n", "kube-system", "create", "configmap", "note", "--from-literal=apiToken=hunter2-in-a-map");
  await kubectl("-n", "ingress", "set", "env", "deployment/welcome", "DB_PASSWORD=hunter2-in-env");
  const content = gunzipSync(readFileSync((await labwright(0, "bundle")).path)).toString();
  for (const name of [
    "/etc/hosts has changed",
    "/etc/kubernetes/note is new",
    "kube-system/note is new",
    "DB_PASSWORD",
  ])
    expect(content).toContain(name);
  expect(content).not.toContain("hunter2");
  await labwright(0, "up");
  expect(readFileSync(RECORD, "utf8")).not.toContain("hunter2");
});

test("a checkpoint carries its record", async () => {
  await labwright(0, "reset", "fresh", "--yes");
  expect((await labwright(0, "doctor")).changes).toEqual([]);
});
