// RKE2 with agents on a user's own hosts, from a release server, through each way that a join fails.
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { PROBE_IMAGE } from "../../dist/engine/targets/local/images/settings.js";
import { cacheFolder } from "../../dist/engine/workstation/paths.js";
import { serveFolder } from "../support/file-server.js";
import { makeLab } from "../support/lab.js";
import { expectExit, whileRunning } from "../support/local-lab.js";
import { loadRancherImage } from "../support/rancher/container.js";
import { forgetDownloads, RELEASE, VERSION, writeRelease } from "../support/rke2/release.js";
import { startWiredHosts } from "../support/wired-hosts.js";

const AGENTS = { s: ["etcd", "controlplane"], a: ["worker"], b: ["infra"] };
const BLOCK = "nft 'table ip test { chain in { type filter hook input priority -5; tcp dport 9345 drop; }; }'";
const BUSY = "/var/lib/rancher/rke2/busy";
const DROP_IN = "/etc/rancher/rke2/config.yaml.d";

let site, server, lab;

function write(roles = AGENTS, settings = {}, more = {}) {
  lab.write({
    name: "agents",
    ...site.settings,
    nodes: Object.entries(roles).map(([name, own]) => site.node(name, own)),
    cluster: { kind: "rke2", version: VERSION, releaseUrl: server.url, settings: { cni: "flannel", ...settings } },
    gates: { image: PROBE_IMAGE, timeout: 180 },
    ...more,
  });
}

const verb = (...args) => lab.labwright([...args, "--json"]);
const causesOf = async (exitCode, ...args) => expectExit(await verb(...args), exitCode).json.causes;
const kubectl = async (args) => expectExit(await lab.labwright(["kubectl", "--", ...args.split(" ")])).stdout;
const restart = (node) => site.on(node, "systemctl stop rke2-agent; systemctl start --no-block rke2-agent");
const logs = (node, text) =>
  site.on(
    node,
    'for try in $(seq 150); do journalctl -n 1 -u rke2-agent | grep -q "$1" && exit; sleep 0.2; done; exit 1',
    text,
  );

beforeAll(async () => {
  site = await startWiredHosts(["s", "a", "b", "c"]);
  writeRelease(join(site.folder, "releases", RELEASE));
  server = await serveFolder(join(site.folder, "releases"));
  lab = await makeLab();
  write();
});

afterAll(async () => {
  server?.close();
  lab?.remove();
  if (server) forgetDownloads(server, cacheFolder());
  await site?.close();
});

describe("preflight", () => {
  test("a blocked 9345 has its own cause, and no node gets RKE2", async () => {
    await site.on("s", BLOCK);
    const causes = await causesOf(4, "up");
    await site.on("s", "nft delete table ip test");
    expect(causes).toMatchObject([{ id: "network.supervisor-blocked", nodes: ["s"] }]);
    expect(causes[0].evidence.join()).toContain("tcp dport 9345 drop");
    expect(await site.on("a", "ls /usr/local/bin")).not.toContain("rke2");
  });

  test("a node without a default route is named", async () => {
    await site.on("b", "ip route delete default");
    const causes = await causesOf(4, "preflight");
    await site.on("b", 'ip route add default via "$1"', site.net.gateway);
    expect(causes).toMatchObject([{ id: "network.no-default-route", nodes: ["b"] }]);
  });

  test("the CIS profile needs the user etcd", async () => {
    write(AGENTS, { profile: "cis" });
    const causes = await causesOf(4, "preflight");
    write();
    expect(causes).toMatchObject([{ id: "kernel.cis-profile", nodes: ["s"], evidence: ["s: there is no user etcd"] }]);
  });
});

describe("the first install", () => {
  test("is killed while the server starts", async () => {
    const up = lab.spawnLabwright(["up"]);
    await whileRunning(
      up,
      async () => (await site.on("s", "ls /var/lib/rancher/rke2/server/db 2>/dev/null || true")) !== "",
    );
    up.killGroup();
    expect((await up).signal).toBe("SIGKILL");
  });

  test("carries on, and ends at once on an agent with a foreign token, which it does not print", async () => {
    await site.on(
      "a",
      `mkdir -p ${DROP_IN}; echo "token: K10$1::node:not-ours-at-all" >${DROP_IN}/old.yaml`,
      "5".repeat(64),
    );
    const { json, all } = expectExit(await verb("up"), 5);
    expect(json.causes).toMatchObject([{ id: "join.foreign-token", nodes: ["a"] }]);
    expect(json.causes[0].evidence.join()).toContain("token CA hash does not match");
    expect(all).not.toContain("not-ours-at-all");
  });

  test("then passes every gate", async () => {
    await site.on("a", `rm -r ${DROP_IN}`);
    const { checks } = expectExit(await verb("up")).json;
    // The other two dial from this machine, and these hosts are behind a bastion.
    expect(checks.filter(({ status }) => status !== "pass").map(({ id }) => id)).toEqual([
      "api.endpoint",
      "ingress.url",
    ]);
  });

  test("has downloaded each file once, and only those of the chosen plugin", () => {
    const names = [
      "sha256sum-amd64.txt",
      "rke2.linux-amd64.tar.gz",
      "rke2-images-core.linux-amd64.tar.zst",
      "rke2-images-flannel.linux-amd64.tar.zst",
    ];
    expect(server.requests).toEqual(names.map((name) => `/${RELEASE}/${name}`));
  });

  test("has opened that plugin's port, put ingress on the infra node and kept pods off the server", async () => {
    const rules = await site.on("a", "ufw status");
    expect([/4789\/udp/, /8472/, /9345/].map((port) => port.test(rules))).toEqual([true, false, false]);
    expect(
      await kubectl("-n kube-system get pods -l app.kubernetes.io/name=rke2-ingress-nginx -o jsonpath={..nodeName}"),
    ).toBe("b");
    expect(await kubectl("get node s -o jsonpath={.spec.taints[*].key}")).toBe("CriticalAddonsOnly");
  });

  test("has given the agents a token that makes no server", async () => {
    const [own, servers] = await Promise.all([
      site.on("a", "grep ^token: /etc/rancher/rke2/config.yaml"),
      site.on("s", "cat /var/lib/rancher/rke2/server/token"),
    ]);
    expect(own).toContain(`${servers.split("::")[0]}::node:`);
    expect(own).not.toContain(servers.split(":").at(-1));
  });
});

describe("the doctor, on the running lab", () => {
  test("names a blocked 9345, though every gate passes", async () => {
    await site.on("s", BLOCK);
    const causes = await causesOf(6, "doctor");
    await site.on("s", "nft delete table ip test");
    expect(causes).toMatchObject([{ id: "network.supervisor-blocked", nodes: ["s"] }]);
  });

  test("names a token with a wrong password, and `up` puts the file right", async () => {
    await site.on("a", "sed -i 's/::node:/::node:x/' /etc/rancher/rke2/config.yaml");
    await restart("a");
    await logs("a", "not authorized");
    expect(await causesOf(6, "doctor")).toMatchObject([{ id: "join.foreign-token", nodes: ["a"] }]);
    expectExit(await verb("up"));
  });

  test("names a reused node name, and its fix works", async () => {
    await site.on("a", "rm /etc/rancher/node/password");
    await restart("a");
    await logs("a", "Node password rejected");
    const causes = await causesOf(6, "doctor");
    expect(causes).toMatchObject([{ id: "join.name-reused", nodes: ["a"] }]);
    await kubectl(/labwright kubectl -- ([^`]+)/.exec(causes[0].fix)[1]);
    expectExit(await verb("check", "--timeout", "120"));
  });
});

test("a control-plane node without etcd joins while an agent leaves, uninstalled", async () => {
  const marks = { labels: { tier: "web" }, taints: ["role=db:NoSchedule"] };
  const nodes = [
    { ...site.node("s", AGENTS.s), ...marks },
    site.node("b", AGENTS.b),
    site.node("c", ["controlplane", "worker"]),
  ];
  write({}, {}, { nodes });
  const { checks } = expectExit(await verb("up", "--yes")).json;
  expect(checks.slice(0, 2).map(({ summary }) => summary)).toEqual([
    expect.stringContaining("1 member"),
    "2 API servers ready",
  ]);
  expect(await kubectl("get nodes -o jsonpath={.items[*].metadata.name}")).toBe("b c s");
  await expectClean("a");
});

test("a node has got its labels and taints beside RKE2's own, and loses them with the lab file", async () => {
  const marksOf = () => kubectl("get node s -o jsonpath={.metadata.labels.tier}/{.spec.taints[*].key}");
  expect(await marksOf()).toBe("web/CriticalAddonsOnly role");
  write({ s: AGENTS.s, b: AGENTS.b, c: ["controlplane", "worker"] });
  expectExit(await verb("up"));
  expect(await marksOf()).toBe("/CriticalAddonsOnly");
});

test("an uninstall that fails is named, and has deleted its own script", async () => {
  await site.on("b", `mkdir ${BUSY} && mount -t tmpfs none ${BUSY}`);
  const { exitCode, json } = await verb("destroy", "--yes");
  expect([exitCode > 1, json.error.message]).toEqual([true, expect.stringContaining(BUSY)]);
  await site.on("b", `umount ${BUSY} && [ ! -e /usr/local/bin/rke2-uninstall.sh ]`);
});

test("destroy uninstalls, and the hosts then take a cluster whose first server has etcd alone", async () => {
  const policy = "/etc/yum.repos.d/rancher-rke2-own.repo /etc/rke2-policy";
  await site.on(
    "b",
    `mkdir -p /etc/yum.repos.d && touch /etc/redhat-release ${policy}
    for program in yum semodule; do echo 'rm -f /etc/rke2-policy' | install /dev/stdin /usr/local/bin/$program; done`,
  );
  expectExit(await verb("destroy", "--yes"));
  await site.on("b", `rm /etc/redhat-release /usr/local/bin/yum /usr/local/bin/semodule ${policy}`);
  await Promise.all(["s", "b", "c"].map(expectClean));
  write({ s: ["etcd"], a: ["controlplane", "worker"] });
  expectExit(await verb("up"));
  expect(await site.on("s", "pgrep -l 'etcd|kube-api' | cut -d' ' -f2")).toBe("etcd");
});

test("that cluster registers with Rancher's container on a spare node of its own lab", async () => {
  await loadRancherImage((...args) => site.on("b", ...args), "2.15.0");
  write(
    { s: ["etcd"], a: ["controlplane", "worker"], b: [] },
    {},
    { rancher: { install: "docker" }, register: { lab: "agents" } },
  );
  expect(expectExit(await verb("up")).json.checks.at(-1)).toMatchObject({ id: "api.registration", status: "pass" });
});

async function expectClean(node) {
  const traces =
    "ls -d /var/lib/rancher/rke2 /etc/rancher/rke2 /usr/local/bin/rke2* /var/lib/labwright/rke2 2>/dev/null; pgrep -l 'rke2|kube|etcd'; true";
  expect(await site.on(node, `set +e; ${traces}`)).toBe("");
}
