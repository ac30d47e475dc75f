// The doctor beside someone's own `rke up`: founding case A five ways, then a whole cluster. The tests run in order.
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { writeFutureState } from "../support/future-state.js";
import { localRkeSettings } from "../support/guests.js";
import { makeLab } from "../support/lab.js";
import { expectExit, whileRunning } from "../support/local-lab.js";
import { NODES, ON_THE_WAY, startOwnHosts } from "../support/own-hosts.js";

const SYMPTOM = /failed to get \/health for host.*/;

let hosts;
const labwright = async (exitCode, ...args) =>
  expectExit(await hosts.lab.labwright([...args, "--json"]), exitCode).json;

/** Asks the doctor while rke is still retrying. */
async function causesAtFirstSymptom(...flags) {
  const { rke } = await hosts.startRke("--debug", "up");
  let log = "";
  rke.all.on("data", (text) => (log += text));
  try {
    await whileRunning(rke, () => SYMPTOM.test(log));
    return (await labwright(6, "doctor", ...flags)).causes;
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

test("a stale CA, on the one node that was not wiped after that try, from cluster.yml alone", async () => {
  await wipe(NODES.slice(1));
  expect(await causesAtFirstSymptom("-f", "cluster.yml")).toMatchObject([
    { id: "certificates.stale-ca", nodes: ["a"] },
  ]);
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
  expectExit(await (await hosts.startRkeByAddress("up")).rke);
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
  expect(await hosts.onAll(traces)).toEqual(["0", "0", "0"]);
  expect(readdirSync(hosts.lab.home)).toEqual([]);

  expect((await labwright(0, "repair", "--yes")).repairs).toMatchObject([{ id: "service", nodes: ["second"] }]);
  expect(await hosts.on("b", "docker inspect --format '{{.State.Status}}' kubelet")).toBe("running");
});

test("that cluster is diagnosed from its cluster.yml alone, then adopted, and no container restarts", async () => {
  const user = await makeLab();
  onTestFinished(user.remove);
  const verb = async (exitCode, ...args) => expectExit(await user.labwright([...args, "--json"]), exitCode).json;
  const take = (name) => copyFileSync(join(hosts.lab.folder, name), join(user.folder, name));
  const doctor = async () => (await user.labwright(["doctor", "-f", "cluster.yml", "--json"])).json.causes;
  take("cluster.yml");
  await expect.poll(doctor, { timeout: 90_000 }).toEqual([]);
  await hosts.on("c", "docker stop -t 2 kube-scheduler");
  expect(await doctor()).toMatchObject([{ id: "scheduler.stopped", nodes: ["own-3"] }]);
  await hosts.on("c", "docker start kube-scheduler");

  take("cluster.rkestate");
  const lab = {
    ...parse((await verb(0, "import", "cluster.yml", "--os", "debian-13")).lab),
    gates: localRkeSettings(hosts.net).gates,
  };
  // As the import's warning asks.
  const { addons } = parse(readFileSync(join(user.folder, "cluster.yml"), "utf8"));
  writeFileSync(join(user.folder, "secret-addons.yaml"), addons);
  user.write({ ...lab, nodes: lab.nodes.slice(0, 1) });
  expect((await verb(2, "up")).error.code).toBe("adopt.differs");
  user.write(lab);
  const services = "etcd kube-apiserver kube-controller-manager kube-scheduler kubelet kube-proxy";
  const started = () => hosts.onAll(`docker inspect --format '{{.Id}} {{.State.StartedAt}}' ${services}`);
  const before = await started();
  for (const turn of ["the adopting up", "the next up"]) {
    expect((await verb(0, "up")).checks).toContainEqual(
      expect.objectContaining({ id: "network.pods", status: "pass" }),
    );
    expect(await started(), turn).toEqual(before);
  }
  expect(readFileSync(join(user.home, "labs", "own", "rke.log"), "utf8")).not.toContain("Removing user addons");
  const { stdout } = expectExit(await user.labwright(["kubectl", "--", "get", "nodes", "-o", "name"]));
  expect(stdout.split("\n")).toEqual(NODES.map(({ address }) => `node/${address}`).sort());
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
