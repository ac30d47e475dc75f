// The doctor beside someone's own `rke up`: founding case A five ways, then a whole cluster. The tests run in order.
import { readdirSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { writeFutureState } from "../support/future-state.js";
import { expectExit, whileRunning } from "../support/local-lab.js";
import { NODES, ON_THE_WAY, startOwnHosts } from "../support/own-hosts.js";

const SYMPTOM = /failed to get \/health for host.*/;

let hosts;
const labwright = async (exitCode, ...args) =>
  expectExit(await hosts.lab.labwright([...args, "--json"]), exitCode).json;

/** Asks the doctor while rke is still retrying. */
async function causesAtFirstSymptom() {
  const { rke } = await hosts.startRke("--debug", "up");
  let log = "";
  rke.all.on("data", (text) => (log += text));
  try {
    await whileRunning(rke, () => SYMPTOM.test(log));
    return (await labwright(6, "doctor")).causes;
  } finally {
    rke.kill("SIGKILL");
    await rke;
    await hosts.onTheWay();
    hosts.loseRkeState();
  }
}

async function wipe(nodes = NODES) {
  hosts.write({ nodes });
  expect((await labwright(0, "repair", "--leftovers", "--yes")).repairs).toHaveLength(nodes.length);
  hosts.write();
}

beforeAll(async () => {
  hosts = await startOwnHosts();
});
afterAll(() => hosts?.close());

test("a blocked port, which rke's own check passes", async () => {
  await hosts.onAll("iptables -I INPUT -p tcp --dport 2380 -j DROP");
  const causes = await causesAtFirstSymptom();
  await hosts.onAll("iptables -D INPUT 1");
  expect(causes).toMatchObject([{ id: "network.port-blocked", nodes: ["a", "b", "c"] }]);
  expect(causes[0].consequences.map(({ id }) => id)).toContain("etcd.no-quorum");
});

test("a stale CA, on the one node that was not wiped after that try", async () => {
  await wipe(NODES.slice(1));
  expect(await causesAtFirstSymptom()).toMatchObject([{ id: "certificates.stale-ca", nodes: ["a"] }]);
});

test.for([
  ["narrowMtu", "network.mtu"],
  ["sourceNat", "network.source-nat"],
])("a %s on the network", async ([fault, id]) => {
  await wipe();
  await hosts.onTheWay(ON_THE_WAY[fault]);
  expect(await causesAtFirstSymptom()).toMatchObject([{ id, nodes: ["a"] }]);
});

test("future-dated certificates", async () => {
  await wipe();
  await writeFutureState(hosts);
  expect(await causesAtFirstSymptom()).toMatchObject([{ id: "certificates.not-yet-valid", nodes: ["a", "b", "c"] }]);
});

test("on a cluster that rke built, under other node names, the doctor finds a fault and leaves no trace", async () => {
  await wipe();
  expectExit(await (await hosts.startRke("up")).rke);
  const names = { a: "first", b: "second", c: "third" };
  hosts.write({ nodes: NODES.map(({ name, address }) => ({ name: names[name], address })) });
  await expect
    .poll(async () => (await hosts.lab.labwright(["doctor", "--json"])).json.causes, { timeout: 90_000 })
    .toEqual([]);

  await hosts.onAll("touch /run/before-doctor");
  await hosts.on("b", "docker stop -t 2 kubelet");
  expect((await labwright(6, "doctor")).causes).toMatchObject([{ id: "kubelet.stopped", nodes: ["second"] }]);
  const traces = `pgrep labwright-probe || true
    find /etc /home /opt /root /tmp /usr /var/tmp -xdev ! -type d -newer /run/before-doctor
    ctr -n k8s.io containers list | grep -c busybox || true`;
  const found = await hosts.onAll(traces);
  // The one BusyBox is the welcome page's.
  expect(found.sort()).toEqual(["0", "0", "1"]);
  expect(readdirSync(hosts.lab.home)).toEqual([]);

  expect((await labwright(0, "repair", "--yes")).repairs).toMatchObject([{ id: "service", nodes: ["second"] }]);
  expect(await hosts.on("b", "docker inspect --format '{{.State.Status}}' kubelet")).toBe("running");
});

test("our own `up` cuts the install short when a port is blocked after preflight", async () => {
  hosts.loseRkeState();
  await wipe();
  const up = hosts.lab.spawnLabwright(["up", "--json"]);
  let shown = "";
  up.stderr.on("data", (text) => (shown += text));
  await whileRunning(up, () => shown.includes("> Install Kubernetes"));
  await hosts.onTheWay(ON_THE_WAY.blockedPort);
  expect(JSON.parse(expectExit(await up, 5).stdout)).toMatchObject({
    error: { code: "install.hopeless" },
    causes: [{ id: "network.port-blocked", nodes: ["a"] }],
  });
});
