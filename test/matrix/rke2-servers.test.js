// Three RKE2 servers on the local target, from an offline folder. etcd and Kubernetes are real, `rke2` is a stand-in.
import { appendFileSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { PROBE_IMAGE } from "../../dist/engine/targets/local/images/settings.js";
import { distroContract } from "../contract/distro.js";
import { engineContents, expectExit, withGuests } from "../support/local-lab.js";
import { makePulumiLab } from "../support/pulumi-lab.js";
import { serveCharts } from "../support/rancher/repository.js";
import { IMAGES, VERSION, writeRelease } from "../support/rke2/release.js";
import { filesIn, keyDetector, watchArguments } from "../support/secret-search.js";

const NODES = ["two-1", "two-2", "two-3"];
// The stand-in has no chart of metrics-server, so Labwright adds its own. Its network enforces no policy.
const SETTINGS = { disable: ["rke2-metrics-server"] };
const CHANGED = { version: "1.30.4", settings: { ...SETTINGS, "kubelet-arg": "max-pods=77" } };

let lab, offline, contentsBefore, commandLines;

const labFile = ({ cluster, ...rest } = {}) => ({
  name: "two",
  cluster: { kind: "rke2", version: VERSION, offlineFolder: "release", settings: SETTINGS, ...cluster },
  services: { networkPolicy: false },
  gates: { image: PROBE_IMAGE, timeout: 180 },
  ...rest,
});
const on = async (node, script) =>
  expectExit(await lab.labwright(["exec", node, "--", "sh", "-ec", script], { env: lab.pulumiEnv })).stdout.trim();
const kubectl = async (args) =>
  expectExit(await lab.labwright(["kubectl", "--", ...args.split(" ")], { env: lab.pulumiEnv })).stdout;
const loggedAt = async (node, text) =>
  Number(await on(node, `journalctl -u rke2-server -o short-unix | grep '${text}' | tail -n 1 | cut -d' ' -f1`));

async function expectOneAtATime() {
  for (const [earlier, later] of [NODES.slice(0, 2), NODES.slice(1)]) {
    expect(await loggedAt(later, "Starting rke2 v")).toBeGreaterThan(await loggedAt(earlier, "is up and running"));
  }
}

beforeAll(async () => {
  contentsBefore = await engineContents();
  lab = await makePulumiLab(labFile());
  offline = writeRelease(join(lab.folder, "release"));
  commandLines = watchArguments();
});

afterAll(async () => {
  commandLines?.stop();
  await lab.destroy();
  lab.remove();
});

describe("before any machine is made", () => {
  test("a missing offline file is named", async () => {
    rmSync(join(offline, IMAGES));
    expect((await lab.up()).all).toContain(`lacks ${IMAGES}`);
    expect(await engineContents()).toEqual(contentsBefore);
  });

  test("a wrong checksum is named", async () => {
    appendFileSync(join(writeRelease(offline), IMAGES), "x");
    expect((await lab.up()).all).toMatch(new RegExp(`${IMAGES} has the SHA-256`));
    expect(await engineContents()).toEqual(contentsBefore);
  });
});

test("the files of another release are refused before they are installed", async () => {
  writeRelease(offline, { release: "v1.30.4+rke2r1" });
  expect((await lab.up()).all).toContain("holds RKE2 v1.30.4+rke2r1");
  expect(await on("1", "ls /usr/local/bin /etc/rancher 2>/dev/null | grep -c rke2 || true")).toBe("0");
});

test("three servers join one at a time, and pass every gate with the firewall on", async () => {
  writeRelease(offline);
  expectExit(await lab.up());
  const { gates } = await lab.outputs();
  expect(gates.filter(({ status }) => status !== "pass")).toEqual([]);
  expect(gates.slice(-3).map(({ id }) => id)).toEqual(["storage.volume", "metrics.nodes", "network.load-balancer"]);
  expect(gates[0].summary).toContain("3 members in one cluster");
  await expectOneAtATime();
  expect(await on("2", "ufw status")).toMatch(/Status: active[^]*9345\/tcp +ALLOW +172\.28\.0\.11/);
  expect(await on("2", "apt-mark showhold")).toBe("");
  expect(await kubectl("get nodes --no-headers")).toMatch(/(Ready +control-plane,etcd,worker[^]*){3}/);
  expect(readFileSync(join(lab.folder, "lab.lock.json"), "utf8")).toContain(`v${VERSION}+rke2r1`);
});

distroContract("rke2", () => lab);

test("a new patch and a setting restart the servers one at a time", async () => {
  const before = await loggedAt("two-1", "Starting rke2 v");
  writeRelease(offline, { release: "v1.30.4+rke2r1" });
  lab.write(labFile({ cluster: CHANGED }));
  expectExit(await lab.verb("up"));
  expect(await loggedAt("two-1", "Starting rke2 v")).toBeGreaterThan(before);
  await expectOneAtATime();
  expect(await kubectl("get nodes -o jsonpath={..capacity.pods}")).toBe("77 77 77");
  expect(await on("3", "rke2 --version")).toContain("v1.30.4+rke2r1");
});

test("an etcd snapshot was saved before that upgrade", async () => {
  expect(await on("1", "ls /var/backups/labwright")).toMatch(/^before-1\.30\.\d+-\d{8}-\d{6}\.db$/);
});

test("a running lab cannot become another kind, and is told the way forward without a question", async () => {
  const kept = readFileSync(lab.file, "utf8");
  lab.write({ name: "two", cluster: "rke" });
  const { error } = expectExit(await lab.verb("up"), 2).json;
  lab.write(kept);
  expect(error).toMatchObject({ code: "lab.cannot-change", fix: expect.stringMatching(/recreate.*second lab/) });
});

test("a frozen etcd member is named, and repaired", async () => {
  await on("3", "pkill -STOP -x etcd");
  expect(expectExit(await lab.verb("doctor"), 6).json.causes).toMatchObject([{ id: "etcd.stopped", nodes: ["two-3"] }]);
  expectExit(await lab.verb("repair", "--yes"));
  expectExit(await lab.verb("check", "--timeout", "120"));
});

test("the first server, once deleted, is rebuilt and joins the cluster that it founded", async () => {
  await kubectl("create configmap kept");
  await withGuests("two", (guests) => guests["two-1"].remove({ force: true, v: true }));
  const { checks } = expectExit(await lab.verb("up")).json;
  expect(checks[0].summary).toContain("3 members in one cluster");
  expect(await kubectl("get configmap kept -o name")).toBe("configmap/kept");
  expect(await on("1", "grep ^server: /etc/rancher/rke2/config.yaml")).toContain("172.28.0.12:9345");
});

test("a server that leaves takes its etcd member along, and the others then take Rancher", async () => {
  const { url: repository, close } = await serveCharts();
  lab.write(labFile({ cluster: CHANGED, nodes: 2, rancher: { repository, certManager: { repository } } }));
  const { checks } = expectExit(await lab.verb("up", "--yes").finally(close)).json;
  expect(checks[0].summary).toContain("2 members in one cluster");
  expect(checks.filter(({ status }) => status !== "pass")).toEqual([]);
  expect(checks.at(-1).id).toBe("api.rancher-login");
});

test("no token or key is in any output, argument or file, and the nodes keep theirs from other users", async () => {
  expectExit(await lab.verb("bundle", "-o", "two.tar.gz"));
  const printed = [...lab.printed];
  const config = parse(await on("2", "cat /etc/rancher/rke2/config.yaml"));
  const tokens = [config.token.split(":").at(-1), config["agent-token"]];
  const holdsKey = keyDetector((await lab.outputs()).kubeconfig);
  const places = [...printed, ...commandLines.stop()].map((text) => [text.slice(0, 80), text]);
  const leaks = [...places, ...filesIn(lab.home, lab.backend).filter(([path]) => !path.endsWith("kubeconfig"))].filter(
    ([, text]) => holdsKey(text) || tokens.some((token) => text.includes(token)),
  );
  expect(tokens).toEqual([expect.stringMatching(/^\w{48}$/), expect.stringMatching(/^\w{48}$/)]);
  expect(leaks.map(([place]) => place)).toEqual([]);
  expect(await on("2", "stat -c %a /etc/rancher/rke2/config.yaml")).toBe("600");
});

test("destroy leaves nothing", async () => {
  expectExit(await lab.destroy());
  expect(await engineContents()).toEqual(contentsBefore);
});
