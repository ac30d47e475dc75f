// Each service is broken in turn. Its gate fails, the doctor names the cause, and `up` puts it back.
import { join } from "node:path";
import { afterEach, expect, test } from "vitest";
import { ALL, kubectl, lab, labwright, on, useSharedLab } from "../support/ill-lab.js";
import { makeKubeVip } from "../support/kube-vip/image.js";
import { lateWebhook } from "../support/late-webhook.js";
import { SHARED } from "../support/shared-lab.js";

useSharedLab();

const inSystem = (...args) => kubectl("-n", "kube-system", ...args);
const remove = (object) => inSystem("delete", object, "--cascade=foreground");
const gateOf = ({ checks }, id) => checks.find((check) => check.id === id);

afterEach(async () => {
  lab.write(SHARED);
  await labwright(0, "up");
}, 300_000);

const notDefault = ["annotate", "--overwrite", "sc", "local-path", "storageclass.kubernetes.io/is-default-class=false"];
const noRights = ["patch", "clusterrole", "labwright:load-balancer", "-p", '{"rules": []}'];

test.for([
  ["storage.volume", () => remove("deploy/local-path-provisioner"), "services.missing", /local-path-provisioner/],
  ["storage.volume", () => kubectl(...notDefault), "storage.no-default-class", /local-path/],
  ["metrics.nodes", () => remove("deploy/metrics-server"), "services.missing", /metrics-server/],
  ["network.policy", () => remove("daemonset/kube-router"), "services.missing", /kube-router/],
  ["network.load-balancer", () => kubectl(...noRights), "change.since-healthy", /labwright:load-balancer/],
])("%s fails, and the cause is named (%#)", async ([gate, harm, id, summary]) => {
  await harm();
  const diagnosis = await labwright(6, "doctor");
  expect(gateOf(diagnosis, gate).status).toBe("fail");
  expect(diagnosis.causes, JSON.stringify(diagnosis.causes, null, 1)).toMatchObject([
    { id, summary: expect.stringMatching(summary) },
  ]);
});

test("`up` waits for a webhook of the user's that does not answer yet, as after a boot", async () => {
  const rule = { apiGroups: ["storage.k8s.io"], resources: ["storageclasses"] };
  const answerLate = await lateWebhook(kubectl, lab.folder, "late", rule);
  await Promise.all([labwright(0, "up"), answerLate()]);
});

test("a firewall that forwards nothing from outside fails the load balancer's gate, on that node", async () => {
  const rule = "FORWARD -t mangle -s 172.28.0.1 -p tcp -m conntrack --ctorigdstport 21000:29000 -j DROP";
  await on("ill-2", `iptables -I ${rule}`);
  const diagnosis = await labwright(6, "doctor").finally(() => on("ill-2", `iptables -D ${rule}`));
  expect(gateOf(diagnosis, "network.load-balancer")).toMatchObject({ status: "fail", nodes: ["ill-2"] });
  expect(diagnosis.causes[0]).toMatchObject({ nodes: ["ill-2"] });
});

test("kube-router undoes no rule that is added while it works, and leaves no chain of a pod that has gone", async () => {
  const chains = () => on("ill-1", "iptables-save | grep -c ^:KUBE-POD-FW");
  const add = "iptables -N MINE; for port in $(seq 400); do iptables -A MINE -p tcp --dport $port; sleep 0.02; done";
  const [before] = await Promise.all([chains(), labwright(0, "check"), on("ill-1", add)]);
  expect(await on("ill-1", "iptables -S MINE | grep -c dport; iptables -F MINE; iptables -X MINE")).toBe("400");
  await expect.poll(async () => Number(await chains()), { timeout: 60_000 }).toBeLessThanOrEqual(Number(before));
});

test("with a range, each Service gets an address of its own, until none is left", async () => {
  const archive = join(lab.folder, "kube-vip.tar");
  await makeKubeVip(lab, archive);
  await labwright(0, "load", archive);
  lab.write({ ...SHARED, services: { loadBalancer: { addresses: "172.28.0.200-172.28.0.201" } } });
  // The earlier pod, which hands out the nodes' addresses, stays for this long beside the new one.
  await inSystem("patch", "deploy/load-balancer", "-p", '{"spec": {"minReadySeconds": 40}}');
  expect(gateOf(await labwright(0, "up"), "network.load-balancer").summary).toMatch(/at 172\.28\.0\.200$/);
  expect((await inSystem("get", "pods", "-l", "k8s-app=load-balancer", "-o", "name")).match(/^pod/gm)).toHaveLength(1);
  await inSystem("patch", "deploy/load-balancer", "-p", '{"spec": {"minReadySeconds": 0}}');
  const names = ["a", "b", "c"];
  for (const name of names) await kubectl("create", "service", "loadbalancer", name, "--tcp=80");
  const addresses = () => kubectl("get", "services", ...names, "-o", "jsonpath={..ingress[*].ip}");
  await expect.poll(addresses, { timeout: 30_000 }).toBe("172.28.0.200 172.28.0.201");
  await kubectl("delete", "service", ...names);
});

test("turned off, they leave no object, rule or gate", async () => {
  lab.write({ ...SHARED, services: false });
  const { checks } = await labwright(0, "up");
  expect(checks.filter(({ id }) => /storage|metrics|policy|balancer/.test(id))).toEqual([]);
  const left = await kubectl("get", "deploy,ds,sc,apiservices,clusterroles", "-A", "-o", "name");
  expect(left).not.toMatch(/local-path|metrics|kube-router|load-balancer/);
  for (const node of ALL) expect(await on(node, "iptables-save")).not.toContain("KUBE-ROUTER");
});
