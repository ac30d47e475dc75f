// Real faults in one real lab. Each test leaves it healthy.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { afterEach, describe, expect, test } from "vitest";
import { causesNow, expectFirst, expectHealthy, kubectl, labwright, on, useSharedLab } from "../support/ill-lab.js";
import { withGuests } from "../support/local-lab.js";
import { keyDetector } from "../support/secret-search.js";

useSharedLab();

test("ten runs on a healthy lab, the last four with every core busy, report no cause", async () => {
  for (let run = 0; run < 6; run++) expect((await labwright(0, "doctor")).causes).toEqual([]);
  const load = [1, 2, 3, 4].map(() => spawn(process.execPath, ["-e", "for (;;);"], { timeout: 300_000 }));
  try {
    for (let run = 0; run < 4; run++) expect((await labwright(0, "doctor")).causes).toEqual([]);
  } finally {
    for (const spinner of load) spinner.kill();
  }
});

test("a bundle holds no planted secret, and survives a huge binary log", async () => {
  const { kubeconfig } = await labwright(0, "kubeconfig");
  const secrets = [
    "hunter2-in-a-url",
    "hunter2-as-a-flag",
    "hunter2-in-json",
    "hunter2.bearer.token",
    "hunter2-in-a-secret",
  ];
  const planted = [
    `dialling http://student:${secrets[0]}@proxy.invalid:3128 with --password=${secrets[1]}`,
    `{"auth":"${secrets[2]}"} Authorization: Bearer ${secrets[3]}`,
    kubeconfig,
  ];
  const intoLog = (service) => `>"/proc/$(docker inspect --format '{{.State.Pid}}' ${service})/fd/1"`;
  await kubectl("-n", "kube-system", "create", "secret", "generic", "planted", `--from-literal=key=${secrets[4]}`);
  await on("ill-1", `cat ${intoLog("kube-scheduler")}`, `${planted.join("\n")}\n`);
  await on("ill-2", `cat /etc/kubernetes/ssl/kube-node-key.pem ${intoLog("kube-scheduler")}`);
  await on("ill-3", `head -c 20M /dev/urandom | tr -d '\\n' ${intoLog("kube-scheduler")}`);
  const nodeKey = (await on("ill-2", "cat /etc/kubernetes/ssl/kube-node-key.pem")).split("\n").slice(1, -2);

  const { path } = await labwright(0, "bundle");
  const content = gunzipSync(readFileSync(path)).toString();
  expect(content).toContain("dialling http://[secret]@proxy.invalid");
  expect([...secrets, ...nodeKey].filter((secret) => content.includes(secret))).toEqual([]);
  expect(keyDetector(kubeconfig)(content)).toBe(false);
  expect(content.length).toBeLessThan(2 ** 21);
  expect((await labwright(0, "doctor", "--from", path)).causes).toEqual([]);
});

describe("other faults", () => {
  const undos = [];
  const inject = async (node, script, undo) => {
    undos.push(() => on(node, undo));
    await on(node, script);
  };
  const eventually = (id, nodes) =>
    expect.poll(async () => (await causesNow())[0], { timeout: 120_000 }).toMatchObject({ id, nodes });

  const eventuallyUnder = (summary, id, nodes) =>
    expect
      .poll(async () => (await causesNow())[0], { timeout: 120_000 })
      .toMatchObject({
        ...{ id: "change.since-healthy", nodes, summary: expect.stringContaining(summary) },
        consequences: expect.arrayContaining([expect.objectContaining({ id, nodes })]),
      });

  afterEach(async () => {
    for (const undo of undos.splice(0)) await undo();
    await expectHealthy();
  });

  test("a hung kubelet, before its node is not Ready and after", async () => {
    await inject("ill-2", "pkill -STOP -x kubelet", "pkill -CONT -x kubelet");
    const [{ summary, consequences }] = await expectFirst("change.since-healthy", ["ill-2"]);
    expect(summary).toContain("the container kubelet is frozen");
    expect(consequences[0].summary).toContain("the kubelet does not answer");
    await eventuallyUnder("kubelet is frozen", "node.not-ready", ["ill-2"]);
  });

  test("a hung etcd member", async () => {
    await inject("ill-1", "pkill -STOP -x etcd", "pkill -CONT -x etcd");
    await expectFirst("etcd.no-quorum", ["ill-1"]);
  });

  test("a scheduler with a broken file", async () => {
    const file = "/etc/kubernetes/ssl/kubecfg-kube-scheduler.yaml";
    await inject(
      "ill-1",
      `cp ${file} /root/saved; echo '{' >${file}; docker restart -t 1 kube-scheduler`,
      `cat /root/saved >${file}; docker restart -t 1 kube-scheduler`,
    );
    await eventuallyUnder(file, "service.crashing", ["ill-1"]);
  });

  test("a pod of the cluster's own that crashes", async () => {
    const image = await kubectl("-n", "ingress", "get", "deployment", "welcome", "-o", "jsonpath={..image}");
    undos.push(() => kubectl("-n", "kube-system", "delete", "pod", "crasher", "--now"));
    const placed = '--overrides={"spec":{"nodeName":"ill-2"}}';
    await kubectl(
      "-n",
      "kube-system",
      "run",
      "crasher",
      `--image=${image}`,
      placed,
      "--",
      "sh",
      "-c",
      "echo no licence; exit 3",
    );
    await eventually("pod.crash-loop", ["ill-2"]);
    expect((await causesNow())[0].evidence.join()).toContain("no licence");
  });

  test("the kubelet's port rejected by nftables, which no gate notices", async () => {
    const table =
      "table inet site { chain in { type filter hook input priority -5; tcp dport 10250 reject with icmpx admin-prohibited; }; }";
    await inject("ill-1", `nft '${table}'`, "nft delete table inet site");
    const [{ evidence }] = await expectFirst("network.port-blocked", ["ill-1"]);
    expect(evidence[0]).toContain("nft inet site in (input): tcp dport 10250 reject");
  });

  test("source NAT on a node", async () => {
    const rule = "POSTROUTING -t nat -p tcp -d 172.28.0.0/24 -j SNAT --to-source 172.28.0.99";
    await inject(
      "ill-2",
      `ip address add 172.28.0.99/32 dev eth0; iptables -I ${rule}`,
      `iptables -D ${rule}; ip address del 172.28.0.99/32 dev eth0`,
    );
    await expectFirst("network.source-nat", ["ill-2"]);
  });

  test("a frozen machine", async () => {
    undos.push(() => withGuests("ill", (guests) => guests["ill-3"].unpause()));
    await withGuests("ill", (guests) => guests["ill-3"].pause());
    await expectFirst("node.unreachable", ["ill-3"]);
  });

  test("two of three etcd members stopped, so that there is no API", async () => {
    for (const node of ["ill-1", "ill-2"]) await inject(node, "docker stop -t 2 etcd", "docker start etcd");
    const causes = await expectFirst("etcd.stopped", ["ill-1", "ill-2"]);
    expect(causes.slice(1)).toEqual([]);
  });

  test("Docker stopped", async () => {
    await inject("ill-3", "systemctl stop docker.socket docker", "systemctl start docker");
    await expectFirst("docker.down", ["ill-3"]);
  });
});
