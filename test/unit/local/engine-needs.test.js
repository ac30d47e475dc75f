// What a new lab asks of the engine, before anything is built.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { stringify } from "yaml";
import { planFromFile } from "../../../engine/lab/load.js";
import { connectEngine } from "../../../engine/targets/local/engine/index.js";
import { open } from "../../../engine/targets/local/index.js";
import { requireNeeds } from "../../../engine/targets/local/needs.js";
import { newLabels } from "../../../engine/lab/new-labels.js";
import { testContext } from "../../support/context.js";
import { startScriptedEngine } from "../../support/engines/scripted-engine.js";

const MARK = newLabels("demo");
const GIB = 2 ** 30;
const NO_BRIDGE = { "/proc/sys/net/bridge/bridge-nf-call-iptables": undefined };
const CONTROLLERS = "/sys/fs/cgroup/cgroup.controllers";
const PODMAN = {
  version: { Version: "5.8.6", ApiVersion: "1.44", Components: [{ Name: "Podman Engine" }] },
  info: { Architecture: "amd64", OperatingSystem: "fedora", Name: "localhost.localdomain" },
};
const WSL = { KernelVersion: "5.15.167.4-microsoft-standard-WSL2" };

afterEach(() => vi.unstubAllEnvs());

/** Returns the engine, and the error's fields if the lab was refused. */
async function tryOn(machine, lab = {}, ask = (target, plan) => target.verify(plan, testContext())) {
  const engine = await startScriptedEngine(machine);
  const folder = mkdtempSync(join(tmpdir(), "needs-"));
  onTestFinished(() => {
    engine.close();
    rmSync(folder, { recursive: true });
  });
  const env = { DOCKER_HOST: engine.url, LABWRIGHT_ENGINE: "", LABWRIGHT_CACHE: folder, LABWRIGHT_HOME: folder };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  writeFileSync(join(folder, "lab.yaml"), stringify({ name: "demo", nodes: 3, ...lab }));
  const plan = planFromFile(join(folder, "lab.yaml"));
  const refusal = await ask(open(plan.target, MARK), plan).catch((error) => error.fields ?? error);
  return { engine, refusal };
}

test("three nodes fit a machine with the usual limits, and only the build's image stays", async () => {
  const { engine, refusal } = await tryOn({});
  expect(refusal).toBeUndefined();
  expect([...engine.held]).toEqual(["docker.io/library/debian:13"]);
});

test("the engine is made to load br_netfilter, by a network that is then removed", async () => {
  const { engine, refusal } = await tryOn({ files: NO_BRIDGE });
  expect(refusal).toBeUndefined();
  const options = engine.requests.map(({ body }) => body.Options);
  expect(options).toContainEqual({ "com.docker.network.bridge.enable_icc": "false" });
  expect([...engine.held]).toEqual(["docker.io/library/debian:13"]);
});

test.for([
  ["a CPU with no images", { info: { Architecture: "armv7l" } }, {}, "local.cpu", "64-bit"],
  ["Windows containers", { info: { OSType: "windows" } }, {}, "docker.unusable", "docker desktop engine use linux"],
  ["an old engine", { version: { ApiVersion: "1.40" } }, {}, "docker.unusable", "Docker 24"],
  ["no root", { info: { SecurityOptions: ["name=rootless"] } }, {}, "docker.unusable", "runs as root"],
  [
    "no root in Podman's machine",
    { ...PODMAN, info: { ...PODMAN.info, SecurityOptions: ["name=rootless"] } },
    {},
    "docker.unusable",
    "podman machine set --rootful",
  ],
  ["no address range", { freeRanges: 0 }, {}, "docker.no-subnet", "docker network rm"],
  ["a small VM", { ...PODMAN, info: { ...PODMAN.info, MemTotal: 2 * GIB } }, {}, "memory.low", "--memory 4096"],
])("%s is refused before any download", async ([, machine, lab, code, fix]) => {
  const { engine, refusal } = await tryOn(machine, lab);
  expect(refusal).toMatchObject({ category: "infrastructure", code, fix: expect.stringContaining(fix) });
  expect(engine.requests.filter(({ path }) => path.endsWith("/images/create"))).toEqual([]);
  expect([...engine.held]).toEqual([]);
});

test.for([
  [
    "a module that the engine cannot load",
    { ...PODMAN, files: NO_BRIDGE, canLoadModules: false },
    {},
    "local.kernel-module",
    'podman machine ssh "sudo modprobe br_netfilter"',
  ],
  [
    "too few inotify instances",
    { info: WSL },
    { nodes: 5 },
    "local.inotify",
    "wsl.exe -d docker-desktop -u root sysctl -w fs.inotify.max_user_instances=1024",
  ],
  ["a full disk of the engine's own", { freeGiB: 4 }, {}, "disk.full", "docker system df"],
  ["memory that is in use", { files: { "/proc/meminfo": "MemAvailable: 900000 kB" } }, {}, "memory.low", "1 would fit"],
  [
    "no memory controller",
    { info: { OperatingSystem: "Debian", Name: "pi" }, files: { [CONTROLLERS]: "cpuset cpu io pids" } },
    {},
    "local.cgroups",
    "cgroup_enable=memory",
  ],
  [
    "cgroup v1 without systemd",
    {
      info: WSL,
      files: { [CONTROLLERS]: undefined, "/proc/self/cgroup": "4:pids:/\n3:memory:/\n2:cpu:/\n1:cpuset:/" },
    },
    {},
    "local.cgroups",
    "cgroup_no_v1=all",
  ],
])("%s is refused with that system's command, and nothing stays", async ([, machine, lab, code, fix]) => {
  const { engine, refusal } = await tryOn(machine, lab);
  expect(refusal).toMatchObject({ category: "infrastructure", code, fix: expect.stringContaining(fix) });
  expect([...engine.held]).toEqual([]);
});

test("a lab that a restart has stopped gets its module again before any guest starts", async () => {
  const Labels = { "labwright.lab-id": MARK.labId, "labwright.node": "demo-1" };
  const containers = [{ Names: [`/labwright-${MARK.labId}-demo-1`], Labels, State: "exited" }];
  const machine = { ...PODMAN, containers, files: NO_BRIDGE, canLoadModules: false };
  const { refusal } = await tryOn(machine, { nodes: 1 }, (target, plan) => target.ensureSite({ plan }, testContext()));
  expect(refusal).toMatchObject({ code: "local.kernel-module" });
});

test("guests without a cluster need no controller", async () => {
  expect((await tryOn({ files: { [CONTROLLERS]: "" } }, { cluster: "none" })).refusal).toBeUndefined();
});

test("a kernel that could not be seen is no fault", async () => {
  const { refusal } = await tryOn({ canPull: false, files: NO_BRIDGE, canLoadModules: false, freeGiB: 0 });
  expect(refusal).toBeUndefined();
});

test("on Linux, all that is lacking is named at once, and other labs' guests count", () => {
  const demand = { starting: 1, running: 6, runsKubelet: true, buildsImage: false };
  const host = { cpu: "x64", system: "linux", memory: 8 * GIB, dataFolder: "/var/lib/docker" };
  const fix = /sudo sysctl -w fs.inotify.max_user_instances=1024.*sudo modprobe br_netfilter.*linux-modules-extra/;
  expect(() => requireNeeds(demand, host, { inotifyInstances: 128, bridgeNetfilter: false, vxlan: false })).toThrow(
    expect.objectContaining({ fields: expect.objectContaining({ fix: expect.stringMatching(fix) }) }),
  );
});

test.for([
  ["Docker 24", { ApiVersion: "1.43", MinAPIVersion: "1.12" }, "1.43"],
  ["Docker 28", {}, "1.44"],
  ["Docker 29", { ApiVersion: "1.52", MinAPIVersion: "1.44" }, "1.44"],
  ["Podman 5.4", { ...PODMAN.version, ApiVersion: "1.41" }, "1.41"],
  ["an engine that has dropped ours", { ApiVersion: "1.60", MinAPIVersion: "1.48" }, "1.48"],
])("%s is always asked in one version of the API", async ([, version, expected]) => {
  const [first, ...others] = (await tryOn({ version })).engine.requests.map(({ path }) => path.split("/")[1]);
  expect([first, ...new Set(others)]).toEqual(["version", `v${expected}`]);
});

test.for([
  ["aarch64", "arm64", "linux/arm64"],
  ["x86_64", "x64", "linux/amd64"],
])("an engine on %s gets images for its own CPU, whatever Node's is", async ([Architecture, cpu, platform]) => {
  const { engine, refusal } = await tryOn({ info: { Architecture } });
  expect(refusal).toBeUndefined();
  expect(engine.requests.find(({ path }) => path.endsWith("/images/create")).query.platform).toBe(platform);
  expect((await connectEngine(testContext())).builder.cpu).toBe(cpu);
});
