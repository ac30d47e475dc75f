// One real RKE lab through the course's second day. The tests run in order, and a ConfigMap outlives them all.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { makeLab } from "../support/lab.js";
import { engineContents, expectExit, withGuests } from "../support/local-lab.js";

const NODES = ["day-1", "day-2", "day-3"];

let lab, contentsBefore, first;

const write = (nodes, version = "1.30", more = {}) =>
  lab.write({ name: "day", nodes, cluster: { kind: "rke", version }, ...more });
const run = async (...args) => expectExit(await lab.labwright([...args, "--json"]));
const verb = async (...args) => (await run(...args)).json;
const refusalOf = async (exitCode, ...args) =>
  expectExit(await lab.labwright([...args, "--json"]), exitCode).json.error;
const kubectl = async (args) => expectExit(await lab.labwright(["kubectl", "--", ...args.split(" ")])).stdout;
const on = async (node, script) => expectExit(await lab.labwright(["exec", node, "--", "sh", "-ec", script])).stdout;
const has = async (name) => (await kubectl(`get configmap ${name} --ignore-not-found -o name`)) !== "";
const kubelets = () => kubectl("get nodes -o jsonpath={.items[*].status.nodeInfo.kubeletVersion}");
const rkeLog = () => readFileSync(join(lab.home, "labs", "day", "rke.log"), "utf8");

function expectHealthy({ checks }, members) {
  const others = checks.filter(({ status }) => status !== "pass");
  expect(others).toMatchObject(members === 1 ? [{ id: "network.pods", status: "skipped" }] : []);
  expect(checks[0]).toMatchObject({ id: "etcd.members", summary: expect.stringMatching(`^${members} member`) });
}

/** `up` then has nothing to do, so the state agrees with the nodes. */
async function expectSettled() {
  const log = rkeLog();
  await verb("up");
  expect(rkeLog()).toBe(log);
}

beforeAll(async () => {
  contentsBefore = await engineContents();
  lab = await makeLab();
  write(1);
  expectHealthy(await verb("up"), 1);
  [first] = (await verb("status")).nodes;
  await kubectl("create configmap kept");
});

afterAll(async () => {
  await lab.labwright(["destroy", "--yes"]);
  lab.remove();
});

describe("with the ConfigMap kept throughout", () => {
  afterEach(async () => expect(await has("kept")).toBe(true));

  test("one node grows to three, and the first stays as it was", async () => {
    await verb("checkpoint", "save", "alone");
    write(3);
    expectHealthy(await verb("up"), 3);
    expect((await verb("status")).nodes).toMatchObject([first, { name: "day-2" }, { name: "day-3" }]);
  });

  test("a reset brings the lab back after etcd is wiped on every node, without what came later", async () => {
    await verb("checkpoint", "save", "three");
    await kubectl("create configmap later");
    await on("all", "docker rm --force etcd; rm -r /var/lib/etcd/member; touch /root/later");
    expect(await refusalOf(2, "reset")).toMatchObject({ code: "not-confirmed" });
    expect(await refusalOf(2, "reset", "tree", "--yes")).toMatchObject({ fix: expect.stringContaining('"three"?') });

    const result = await verb("reset", "--yes");
    expectHealthy(result, 3);
    expect(result).toMatchObject({ checkpoint: "three", undone: [] });
    expect(await has("later")).toBe(false);
    await on("all", "[ ! -e /root/later ]");
    await expectSettled();
  });

  test("stop and then start pass the gates", async () => {
    await verb("stop");
    expect((await verb("status")).nodes.map(({ state }) => state)).toEqual(NODES.map(() => "stopped"));
    expect(await refusalOf(2, "checkpoint", "save")).toMatchObject({ code: "lab.stopped" });
    expectHealthy(await verb("start"), 3);
  });

  test("so do stop and then `up`, with a new script that needs the API", async () => {
    await verb("stop");
    writeFileSync(join(lab.folder, "early.sh"), "kubectl create configmap early");
    write(3, "1.30", { provision: [{ run: "early.sh", nodes: ["1"] }] });
    expectHealthy(await verb("up").finally(() => write(3)), 3);
    expect(await has("early")).toBe(true);
  });

  test("a snapshot that one node fails to save is a failure, although rke calls it a success", async () => {
    await on("3", "docker stop --time 2 etcd");
    const error = await refusalOf(5, "etcd", "snapshot", "partial");
    expect(error).toMatchObject({ code: "rke.partial", subject: "day-3" });
  });

  test("a shrink that would lose the quorum is refused, and nothing changes", async () => {
    const log = rkeLog();
    write([{ name: "day-1" }, { name: "day-3" }]);
    const error = await refusalOf(2, "up", "--yes");
    write(3);
    await on("3", "docker start etcd");
    expect(error).toMatchObject({ code: "lab.would-lose-quorum", subject: "day-3" });
    expect(rkeLog()).toBe(log);
    expectHealthy(await verb("check", "--timeout", "2m"), 3);
  });

  test("an etcd snapshot restores", async () => {
    expect((await verb("etcd", "snapshot", "good")).snapshot).toMatchObject({ name: "good", nodes: NODES });
    await kubectl("delete configmap kept");
    await kubectl("create configmap later");
    expect(await refusalOf(2, "etcd", "restore", "god", "--yes")).toMatchObject({ code: "snapshot.unknown" });
    expectHealthy(await verb("etcd", "restore", "good", "--yes"), 3);
    expect(await has("later")).toBe(false);
  });

  test("rotation gives the API a new certificate, and the kubeconfig a new key", async () => {
    const served = "openssl s_client -connect 127.0.0.1:6443 </dev/null 2>/dev/null | openssl x509 -noout -serial";
    const observe = async () => [await on("2", served), (await verb("kubeconfig")).kubeconfig];
    const before = await observe();
    expect(await refusalOf(2, "certificates", "rotate", "--service", "api")).toMatchObject({ code: "service.unknown" });
    const result = await verb("certificates", "rotate");
    expectHealthy(result, 3);
    expect(result.rotated).toEqual(expect.arrayContaining(["kube-apiserver", "kube-admin", "kube-node"]));
    expect((await observe()).map((value, index) => value === before[index])).toEqual([false, false]);
  });

  test("a deleted machine is rebuilt and joins again", async () => {
    await withGuests("day", (guests) => guests["day-2"].remove({ force: true, v: true }));
    expectHealthy(await verb("up"), 3);
  });

  test("1.30 upgrades to 1.31 after a snapshot, and neither skips a minor nor goes back", async () => {
    write(3, "1.32");
    expect((await refusalOf(2, "up")).message).toContain("skip a minor version");
    write(3, "1.31");
    expectHealthy(await verb("up"), 3);
    expect(await kubelets()).toBe("v1.31.4 v1.31.4 v1.31.4");
    const latest = (await verb("etcd", "list")).snapshots.at(-1);
    expect(latest).toMatchObject({ name: expect.stringMatching(/^before-1\.31\.4-/), nodes: NODES });
    write(3, "1.30");
    expect((await refusalOf(2, "up")).message).toContain("go back from Kubernetes 1.31.4");
  });

  test("three nodes shrink to one: drained, out of etcd, shut out, and only then removed", async () => {
    write(1, "1.31");
    expect((await refusalOf(2, "up")).message).toContain("removes day-2, removes day-3");
    const { json, stderr } = await run("up", "--yes");
    expectHealthy(json, 1);
    expect(stderr).toMatch(/✓ Take day-2, day-3 out of the cluster[^]*✓ Run the health gates[^]*Remove day-[23]/);
    expect(stderr).not.toContain("Not every pod");
    expect(await kubectl("get nodes -o name")).toBe("node/day-1");
    expect((await verb("status")).nodes).toEqual([first]);
    expect(await on("1", "ufw status")).not.toMatch(/172\.28\.0\.1[23]/);
  });

  test("a reset to before the upgrade and the shrink says what differs, and takes the state back too", async () => {
    expect((await refusalOf(2, "reset", "three")).message).toMatch(/day-3 was removed.*Kubernetes was 1\.30\.3/);
    expectHealthy(await verb("reset", "three", "--yes"), 3);
    expect(await kubelets()).toBe("v1.30.3 v1.30.3 v1.30.3");
    write(3);
    await expectSettled();
  });

  test("so does a reset to before the lab grew", async () => {
    expectHealthy(await verb("reset", "alone", "--yes"), 1);
    expect((await verb("status")).nodes).toEqual([first]);
    write(1);
    await expectSettled();
  });
});

test("destroy takes the checkpoints along", async () => {
  await verb("destroy", "--yes");
  expect(await engineContents()).toEqual(contentsBefore);
});
