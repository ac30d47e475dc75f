// Two labs on one network: Rancher's container on prepared nodes, and a real RKE cluster that registers with it.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { localRkeSettings } from "../support/guests.js";
import { makeLab } from "../support/lab.js";
import { expectExit } from "../support/local-lab.js";
import { loadRancherImage } from "../support/rancher/container.js";
import { serveCharts } from "../support/rancher/repository.js";
import { startWiredHosts } from "../support/wired-hosts.js";

let site, manager, student, password;

const writeManager = (version) =>
  manager.write({
    name: "manager",
    ...site.settings,
    nodes: [site.node("m")],
    cluster: "none",
    rancher: { install: "docker", version },
  });
const writeStudent = (changes) =>
  student.write({
    name: "student",
    ...site.settings,
    nodes: [site.node("d")],
    ...localRkeSettings(site.net),
    ...changes,
  });
const apiToken = () => `token-api:${Buffer.from(password ?? "").toString("hex")}`;
const verb = (lab, ...args) =>
  lab.labwright([...args, "--json"], { env: { ...manager.env, RANCHER_TOKEN: apiToken() } });
const kubectl = async (args) =>
  expectExit(await student.labwright(["kubectl", "--", ...args.split(" ")], { env: manager.env }));

/** Rancher's own list, by the stand-in's API key. */
async function listed(collection) {
  const header = `Authorization: Bearer ${apiToken()}`;
  return JSON.parse(await site.on("m", 'curl -sSk -H "$1" "https://localhost/v3/$2"', header, collection)).data;
}

beforeAll(async () => {
  site = await startWiredHosts(["m", "d"]);
  [manager, student] = [await makeLab(), await makeLab()];
});

afterAll(async () => {
  for (const lab of [manager, student]) lab?.remove();
  await site?.close();
});

test("a lab that names one which is not up is refused before its node is changed", async () => {
  writeStudent({ register: { lab: "manager" } });
  expect(expectExit(await verb(student, "up"), 3).json.error.code).toBe("register.no-rancher");
  expect(await site.on("d", "id lab 2>&1 || true")).toContain("no such user");
});

describe("Rancher's container", () => {
  test("whose image cannot be pulled is named", async () => {
    writeManager("2.11.2");
    expect(expectExit(await verb(manager, "up"), 5).json.error).toMatchObject({
      code: "rancher.container",
      message: expect.stringContaining("rancher/rancher:v2.11.2"),
    });
  });

  test("that keeps crashing ends the wait, with its log", async () => {
    await loadRancherImage((...args) => site.on("m", ...args), "2.11.3", "2.12.3");
    const build =
      'id=$(docker create rancher/rancher:v2.11.3); docker commit -c "$1" $id rancher/rancher:v2.11.2; docker rm $id';
    await site.on("m", build, 'ENTRYPOINT ["sh", "-c", "echo k3s exited with: exit status 1; exit 1"]');
    writeManager("2.11.2");
    const { causes } = expectExit(await verb(manager, "up"), 6).json;
    expect(causes).toMatchObject([
      { id: "rancher.down", evidence: [expect.stringMatching(/keeps crashing.*k3s exited/)] },
    ]);
  });

  test("comes up on a lab with no cluster, and its gate logs in and out", async () => {
    writeManager("2.11");
    const { checks, urls } = expectExit(await verb(manager, "up")).json;
    expect(checks.filter(({ status }) => status === "pass").map(({ id }) => id)).toEqual([
      "ingress.rancher",
      "api.rancher-login",
    ]);
    expect(urls).toEqual({ rancher: `https://${site.addresses.m}` });
    [{ password }] = expectExit(await verb(manager, "logins")).json.logins;
    expect(await listed("tokens")).toEqual([]);
  });

  test("fails its gate once stopped, and `up` starts the same one again", async () => {
    const id = await site.on("m", "docker stop rancher >/dev/null; docker ps -aq");
    expect(expectExit(await verb(manager, "check"), 6).json.causes).toMatchObject([
      { id: "rancher.down", nodes: ["m"] },
    ]);
    expectExit(await verb(manager, "up"));
    expect(await site.on("m", "docker ps -q")).toBe(id);
  });
});

describe("a cluster", () => {
  test("whose pods cannot resolve its own Rancher's name gets no Rancher", async () => {
    const charts = await serveCharts();
    writeStudent({
      rancher: {
        hostname: "rancher.student.localhost",
        repository: charts.url,
        certManager: { repository: charts.url },
      },
    });
    const { json } = expectExit(await verb(student, "up").finally(charts.close), 6);
    expect(json.causes).toMatchObject([
      { id: "rancher.name-unresolved", summary: "Pods cannot resolve Rancher's name" },
    ]);
    expect((await kubectl("get secrets -A -l owner=helm -o name")).stdout).toBe("");
  });

  test("registers with the other lab, and turns active", async () => {
    writeStudent({ register: { lab: "manager" } });
    const { json, all } = expectExit(await verb(student, "up", "--yes"));
    expect(json.checks.at(-1)).toMatchObject({ id: "api.registration", status: "pass" });
    expect(await listed("clusters")).toMatchObject([{ name: "student", state: "active" }]);
    expect(all).not.toContain(password);
  });

  test("fails that gate once its agent is gone, and `up` brings the agent back", async () => {
    const [{ id }] = await listed("clusters");
    await kubectl("-n cattle-system delete deployment cattle-cluster-agent");
    await expect.poll(async () => (await listed("clusters"))[0].state, { timeout: 30_000 }).toBe("unavailable");
    expect(expectExit(await verb(student, "check"), 6).json.causes).toMatchObject([{ id: "rancher.agent-away" }]);
    expectExit(await verb(student, "up"));
    expect(await listed("clusters")).toMatchObject([{ id, state: "active" }]);
  });

  test("sends no token to a Rancher whose CA is not pinned, and registers by URL once it is", async () => {
    const register = { url: `https://${site.addresses.m}`, token: { env: "RANCHER_TOKEN" } };
    writeStudent({ register });
    const { error } = expectExit(await verb(student, "up", "--yes"), 3).json;
    const caChecksum = await site.on("m", 'echo "$(curl -sk https://localhost/cacerts)" | sha256sum | cut -d" " -f1');
    expect(error).toMatchObject({ code: "rancher.untrusted", fix: expect.stringContaining(caChecksum) });
    writeStudent({ register: { ...register, caChecksum, name: "seat-7" } });
    expectExit(await verb(student, "up", "--yes"));
    expect(await listed("clusters")).toMatchObject([{ name: "seat-7", state: "active" }]);
  });

  test("leaves Rancher's list when the key is taken out", async () => {
    writeStudent();
    expectExit(await verb(student, "up", "--yes"));
    expect([await listed("clusters"), await listed("tokens")]).toEqual([[], []]);
  });
});

test("an upgrade keeps the container's data, and that Rancher then refuses rke and a downgrade", async () => {
  const ca = () => site.on("m", "curl -sk https://localhost/cacerts");
  const before = await ca();
  writeManager("2.12");
  expectExit(await verb(manager, "up"));
  expect(await ca()).toBe(before);
  writeStudent({ register: { lab: "manager" } });
  expect(expectExit(await verb(student, "up"), 2).json.error.code).toBe("register.unfit");
  expect(expectExit(await verb(student, "check"), 6).json.checks.at(-1)).toMatchObject({
    id: "api.registration",
    status: "fail",
  });
  writeManager("2.11");
  expect(expectExit(await verb(manager, "up"), 2).json.error.code).toBe("lab.cannot-change");
});

test("destroy takes the container and its data off a host that is the user's", async () => {
  expectExit(await verb(manager, "destroy", "--yes"));
  expect(await site.on("m", "docker ps -aq; docker volume ls -q")).toBe("");
});
