// Real hosts with real faults, on which no installer gets to run. The tests run in order.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { writeFutureState } from "../support/future-state.js";
import { expectExit } from "../support/local-lab.js";
import { NODES, ON_THE_WAY, startOwnHosts } from "../support/own-hosts.js";

const ALL = NODES.map(({ name }) => name);

let hosts;
const labwright = async (exitCode, ...args) =>
  expectExit(await hosts.lab.labwright([...args, "--json"]), exitCode).json;
const containing = (text) => expect.stringContaining(text);
const serving = (port) =>
  `systemd-run --unit web-${port} python3 -m http.server ${port}; until ss -lnt | grep -q :${port}; do sleep 0.1; done`;

async function expectUntouched() {
  expect(await hosts.onAll("hostname; docker ps --all --quiet")).toEqual(["ubuntu", "ubuntu", "ubuntu"]);
}

beforeAll(async () => {
  hosts = await startOwnHosts();
});
afterEach(() => hosts.write());
afterAll(() => hosts?.close());

describe("before any `up`", () => {
  test("fit hosts pass with warnings, and the probes leave nothing behind", async () => {
    const { checks } = await labwright(0, "preflight");
    expect(checks.find(({ id }) => id === "preflight.ports").status).toBe("pass");
    expect(checks.find(({ id }) => id === "preflight.identity")).toMatchObject({
      status: "warn",
      summary: containing("identity.duplicate-hostname"),
    });
    expect(await hosts.onAll("pgrep labwright-probe || true")).toEqual(["", "", ""]);
    expect((await labwright(6, "doctor")).causes).toMatchObject([{ id: "cluster.not-installed" }]);
  });

  test("case A's own ufw rules lack the kubelet, ingress and the overlay", async () => {
    await hosts.onAll("for port in 22 64 2379 2380 6443; do ufw allow $port; done; ufw --force enable");
    const { causes } = await labwright(4, "preflight");
    await hosts.onAll("ufw --force reset");
    expect(causes).toMatchObject([
      {
        id: "network.port-blocked",
        nodes: ALL,
        summary: expect.stringMatching(/10250.* 80\/.* 443\//),
        fix: containing("ufw"),
      },
      { id: "network.overlay-blocked", nodes: ALL },
    ]);
  });

  test("case E: internal addresses that belong to no node stop `up` before it changes anything", async () => {
    const samples = ["172.16.22.12", "172.16.32.37", "172.16.42.73"];
    hosts.write({ nodes: NODES.map((node, index) => ({ ...node, internalAddress: samples[index] })) });
    const expected = [{ id: "identity.foreign-address", nodes: ALL, evidence: samples.map(containing) }];
    expect((await labwright(4, "up")).causes).toMatchObject(expected);
    expect((await labwright(4, "preflight")).causes).toMatchObject(expected);
    await expectUntouched();
  });

  test("case A with future-dated certificates", async () => {
    await writeFutureState(hosts);
    const { causes } = await labwright(4, "preflight");
    rmSync(join(hosts.lab.folder, "cluster.rkestate"));
    expect(causes).toMatchObject([{ id: "certificates.not-yet-valid", nodes: ALL }]);
  });

  test("case A with a stale CA, which `repair` saves and removes only when asked twice", async () => {
    await hosts.on(
      "a",
      `mkdir -p /etc/kubernetes/ssl /var/lib/etcd/member; echo data >/var/lib/etcd/member/db; cd /etc/kubernetes/ssl
      openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=kube-ca -keyout kube-ca-key.pem -out kube-ca.pem`,
    );
    expect((await labwright(4, "up")).causes).toMatchObject([{ id: "certificates.stale-ca", nodes: ["a"] }]);
    await expectUntouched();

    expect((await labwright(6, "repair", "--yes")).repairs).toEqual([]);
    expect((await labwright(2, "repair", "--leftovers")).error.message).toMatch(/Deletes .*\n.*Backup: \S+ on a/);
    await hosts.on("a", "test -e /var/lib/etcd/member/db");
    const [repair, ...others] = (await labwright(0, "repair", "--leftovers", "--yes")).repairs;
    expect([repair.nodes, others]).toEqual([["a"], []]);
    const check =
      'tar -xzOf "$1" var/lib/etcd/member/db; stat -c %a "$1"; test ! -e /var/lib/etcd; test ! -e /etc/kubernetes';
    expect(await hosts.on("a", check, repair.deletes.backup)).toBe("data\n600");
  });

  test("another installer's cluster cannot be skipped, and is not ours to remove", async () => {
    await hosts.on("b", "install -D /dev/null /etc/kubernetes/kubelet.conf");
    hosts.write({ preflight: { skip: ["leftovers"] } });
    const [{ causes }, { repairs }] = [
      await labwright(4, "preflight"),
      await labwright(6, "repair", "--leftovers", "--yes"),
    ];
    await hosts.on("b", "rm /etc/kubernetes/kubelet.conf");
    expect([causes, repairs]).toMatchObject([[{ id: "leftovers.cluster", nodes: ["b"] }], []]);
  });
});

describe("case A stops `up` before the installer", () => {
  afterEach(() => hosts.onTheWay());

  test.for([
    ["blockedPort", "network.port-blocked", "2380/tcp (etcd peers)"],
    ["narrowMtu", "network.mtu", "1200 bytes"],
    ["sourceNat", "network.source-nat", "another address"],
  ])("with a %s on the network", async ([fault, id, words]) => {
    await hosts.onTheWay(ON_THE_WAY[fault]);
    const { causes, timings } = await labwright(4, "up");
    expect(causes).toMatchObject([{ id, nodes: ["a"], summary: containing(words) }]);
    expect(timings).toHaveProperty("preflight");
    expect(await hosts.onAll("docker ps --all --quiet")).toEqual(["", "", ""]);
  });
});

describe("on prepared hosts, preflight names", () => {
  const rule = (text) => [`iptables -I ${text}`, `iptables -D ${text}`];
  const mounting = (options) => [
    `mkdir -p /var/lib/etcd; mount -t tmpfs -o ${options} tmpfs /var/lib/etcd`,
    "umount /var/lib/etcd",
  ];
  const switchingOff = (setting) => [0, 1].map((value) => `echo ${value} >/proc/sys/net/${setting}`);
  const sshd = "/etc/ssh/sshd_config.d/0.conf";

  test.for([
    ["network.port-blocked", "by ufw", "ufw prepend deny 2379/tcp", "ufw delete deny 2379/tcp"],
    [
      "network.port-blocked",
      "by iptables, with a reset",
      ...rule("INPUT -p tcp --dport 6443 -j REJECT --reject-with tcp-reset"),
    ],
    ["network.port-blocked", "on the way out", ...rule("OUTPUT -p tcp --dport 10250 -j DROP")],
    ["network.port-blocked", "for replies alone", ...rule("OUTPUT -p tcp --sport 2380 -j DROP")],
    [
      "network.overlay-blocked",
      "by nftables",
      "nft 'table inet site { chain out { type filter hook output priority 0; udp dport 8472 drop; }; }'",
      "nft delete table inet site",
    ],
    ["network.port-in-use", "by a web server", serving(80), "systemctl stop web-80"],
    [
      "network.range-overlap",
      "with an address",
      "ip address add 10.42.7.1/23 dev eth0",
      "ip address del 10.42.7.1/23 dev eth0",
    ],
    [
      "identity.wrong-nic",
      "in a route",
      "ip address add 10.10.10.55/32 dev eth0; ip route add 10.10.10.4 dev eth0 src 10.10.10.55",
      "ip address del 10.10.10.55/32 dev eth0",
    ],
    ["disk.full", "under etcd", ...mounting("size=10m")],
    ["disk.read-only", "under etcd", ...mounting("ro")],
    ["kernel.bridge-filter-off", "by sysctl", ...switchingOff("bridge/bridge-nf-call-iptables")],
    ["kernel.forwarding-off", "by sysctl", ...switchingOff("ipv4/ip_forward")],
    ["docker.socket", "closed to its group", "chmod 600 /run/docker.sock", "chmod 660 /run/docker.sock"],
    [
      "ssh.forwarding",
      "turned off",
      `echo DisableForwarding yes >${sshd}; systemctl restart ssh`,
      `rm ${sshd}; systemctl restart ssh`,
    ],
  ])("%s %s", async ([id, , inject, undo]) => {
    await hosts.on("c", inject);
    const result = await hosts.lab.labwright(["preflight", "--json"]);
    await hosts.on("c", undo);
    expect(expectExit(result, 4).json.causes, result.stdout).toMatchObject([{ id, nodes: ["c"] }]);
  });

  test("a Docker that hangs is refused as not seen, and is not called down", async () => {
    await hosts.on("c", "pkill -STOP -x dockerd");
    const result = await hosts.lab.labwright(["preflight", "--json"]);
    await hosts.on("c", "pkill -CONT -x dockerd");
    const { causes, checks } = expectExit(result, 4).json;
    expect(causes, result.stdout).toMatchObject([
      { id: "unknown", nodes: ["c"], evidence: expect.arrayContaining([containing("Could not see `docker` (c)")]) },
    ]);
    expect(checks).toContainEqual(
      expect.objectContaining({ id: "preflight.load", summary: containing("[node.slow]") }),
    );
  });

  test("registry.unreachable, for images that the nodes lack, unless it is skipped", async () => {
    hosts.write({ cluster: "rke" });
    expect((await labwright(4, "preflight")).causes).toMatchObject([{ id: "registry.unreachable", nodes: ALL }]);
    hosts.write({ cluster: "rke", preflight: { skip: ["registry"] } });
    expect((await labwright(0, "preflight")).checks).toContainEqual(
      expect.objectContaining({ id: "preflight.registry", status: "warn" }),
    );
  });

  test("a cloned machine ID and a stale name, as warnings", async () => {
    await hosts.onAll("echo 0123456789abcdef0123456789abcdef >/tmp/id; mount --bind /tmp/id /etc/machine-id");
    await hosts.on("c", "sed -i '1i 127.0.1.1 c' /etc/hosts");
    const warnings = (await labwright(0, "preflight")).checks.map(({ summary }) => summary).join();
    expect(warnings).toMatch(/identity\.duplicate-machine[^]*c resolves to 127\.0\.1\.1.*names\.wrong-address/);
  });

  test("a node that is dead, while the others are still examined", async () => {
    await hosts.net.stop(hosts.guests.b);
    await hosts.on("c", serving(443));
    const { causes, checks } = await labwright(4, "preflight");
    expect(causes).toMatchObject([
      { id: "node.unreachable", nodes: ["b"] },
      { id: "network.port-in-use", nodes: ["c"] },
    ]);
    expect(checks.filter(({ status }) => status === "pass")).toEqual([]);
  });
});
