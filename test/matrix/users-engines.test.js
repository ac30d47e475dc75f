// Real engines, used by someone who is not root. They see none of the workstation's files.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { deriveKeyPair, newSeed } from "../../dist/engine/host/keys.js";
import { labelsOf, nameOf } from "../../dist/engine/targets/local/docker.js";
import { connectEngine } from "../../dist/engine/targets/local/engine/index.js";
import { ensureGateway, inspectGateway } from "../../dist/engine/targets/local/gateway.js";
import { sweep } from "../../dist/engine/targets/local/inventory.js";
import { factsInContainer, factsOfThisKernel } from "../../dist/engine/targets/local/kernel-facts.js";
import { newLabels } from "../../dist/engine/lab/new-labels.js";
import { cacheFolder } from "../../dist/engine/workstation/paths.js";
import { testContext } from "../support/context.js";
import { faultsIn } from "../support/engines/api-description.js";
import { DOCKER_24, DOCKER_29, startProxy } from "../support/engines/proxy.js";
import { contentsOf, startEngine } from "../support/engines/sandbox.js";
import { makeUser, USER } from "../support/engines/user.js";
import { expectExit } from "../support/local-lab.js";

const LONG = 30 * 60_000;

describe.for(["docker", "podman"])("%s", (kind) => {
  let engine, user, contentsBefore;

  beforeAll(async () => {
    engine = await startEngine(kind);
    user = await makeUser(engine);
    // A network of the user's own on the labs' subnet, with a container at the first node's address.
    await engine.docker.createNetwork({ Name: "theirs", IPAM: { Config: [{ Subnet: "172.28.0.0/16" }] } });
    const theirs = await engine.docker.createContainer({
      Image: "debian:13",
      Cmd: ["sleep", "infinity"],
      HostConfig: { NetworkMode: "theirs" },
      NetworkingConfig: { EndpointsConfig: { theirs: { IPAMConfig: { IPv4Address: "172.28.0.11" } } } },
    });
    await theirs.start();
    contentsBefore = await contentsOf(engine.docker);
  });

  afterAll(async () => {
    await engine?.stop();
    user?.remove();
  });

  /** Runs `work` with a command that takes its words, and destroys the lab. */
  async function withLab(content, options, work) {
    const labwright = user.lab(content);
    const run = async (...args) => expectExit(await labwright(args, options));
    try {
      await work(run, labwright);
    } finally {
      await run("destroy", "--yes");
    }
    expect(await contentsOf(engine.docker)).toEqual(contentsBefore);
  }

  async function expectCheckpointsToWork(run) {
    await run("exec", "1", "--", "sh", "-c", "echo before >/root/file; echo before >/var/lib/kubelet/file");
    await run("checkpoint", "save", "one");
    await run("exec", "1", "--", "sh", "-c", "echo after >/root/file; echo after >/var/lib/kubelet/file");
    await run("reset", "--yes");
    const { stdout } = await run("exec", "1", "--", "cat", "/root/file", "/var/lib/kubelet/file");
    expect(stdout.match(/before|after/g)).toEqual(["before", "before"]);
  }

  test("someone outside the engine's group is told how to join it", async () => {
    const refused = await user.lab({ name: "outsider" })(["up"], { groups: [] });
    expect(expectExit(refused, 3).stderr).toContain("sudo usermod -aG docker $USER");
  });

  test(
    "the user builds the images, and a cluster passes its gates beside a network on its subnet",
    { timeout: LONG },
    () =>
      withLab({ name: "cluster", nodes: 2 }, {}, async (run, labwright) => {
        await run("up");
        const files = readdirSync(user.cache, { recursive: true });
        expect(files.filter((file) => /kit-.*\.tar$/.test(file))).toHaveLength(1);
        expect(files.filter((file) => statSync(join(user.cache, file)).uid !== USER)).toEqual([]);

        const { stdout: listening } = await engine.beside(["ss", "-Hltn"]);
        expect(listening.match(/127\.0\.0\.1:2\d{4}/g)).toHaveLength(4);
        expect(listening).not.toMatch(/(0\.0\.0\.0|\*):2\d{4}/);
        // A whole frame, which may not be split.
        await run("exec", "1", "--", "ping", "-c1", "-W5", "-Mdo", "-s1472", "172.28.0.12");
        // That file is no swap, so a guest that was allowed the call would be told "Invalid argument".
        expect((await labwright(["exec", "1", "--", "swapoff", "/etc/hostname"])).all).toContain("Not superuser");
      }),
  );

  test("a lab outlives `stop`, and goes back to a checkpoint", () =>
    withLab({ name: "kept", nodes: 2, cluster: "none" }, {}, async (run) => {
      await run("up");
      await run("stop");
      await run("start");
      await expectCheckpointsToWork(run);
      await run("exec", "2", "--", "ping", "-c1", "-W5", "172.28.0.11");
    }));

  test("a container, which is all that an engine in a VM allows, sees the kernel as this machine does", async () => {
    const seen = await factsInContainer(engine.docker, "debian:13", testContext());
    const { bridgeNetfilter, cgroups, inotifyInstances, freeMemory, freeDisk } = await factsOfThisKernel(cacheFolder());
    expect(seen).toMatchObject({ bridgeNetfilter, cgroups: { version: cgroups.version }, inotifyInstances });
    expect(seen.cgroups.controllers).toEqual(expect.arrayContaining(["cpu", "cpuset", "memory", "pids"]));
    expect([seen.freeMemory / freeMemory, seen.freeDisk / freeDisk]).toEqual([
      expect.closeTo(1, 0),
      expect.closeTo(1, 0),
    ]);
    expect(await contentsOf(engine.docker)).toEqual(contentsBefore);
  });

  test("the engine holds 32 labs", { timeout: LONG }, async () => {
    const context = testContext();
    const connected = await connectEngine(context, engine.socket);
    const key = deriveKeyPair(newSeed(), "key");
    const keys = { authorized: key.publicKey, host: key };
    const marks = Array.from({ length: 32 }, (_, seat) => newLabels(`seat-${seat}`));
    try {
      for (const [seat, mark] of marks.entries()) {
        // This process cannot see which ports the engine has taken.
        const ports = Object.fromEntries(
          ["ssh", "api", "http", "https"].map((name, n) => [name, 30_000 + seat * 4 + n]),
        );
        const spec = { address: "172.28.0.1/24", routes: { api: [], ingress: [] }, keys, ports };
        await ensureGateway(connected, mark, spec, context);
      }
      for (const mark of marks) expect(await inspectGateway(connected, mark)).toEqual([]);
    } finally {
      for (const mark of marks) await sweep(connected, mark);
    }
    expect(await contentsOf(engine.docker)).toEqual(contentsBefore);
  });

  if (kind !== "docker") return;

  test.for([
    ["Docker 24", "1.43", DOCKER_24],
    ["Docker Desktop with Docker 29", "1.44", { ...DOCKER_29, info: { OperatingSystem: "Docker Desktop" } }],
  ])("%s gets only requests of API %s", { timeout: LONG }, async ([, version, like]) => {
    const proxy = await startProxy(engine, like);
    try {
      // So that the requests which make an image are among those that the older description must allow.
      const images = await engine.docker.listImages({ filters: { reference: ["labwright/node"] } });
      if (like === DOCKER_24) for (const { Id } of images) await engine.docker.getImage(Id).remove();
      await withLab({ name: "strict", nodes: 1, cluster: "none" }, { socket: proxy.socket }, async (run) => {
        await run("up");
        await expectCheckpointsToWork(run);
      });
      expect(await faultsIn(proxy.requests, version)).toEqual([]);
      const unknown = { method: "POST", path: "/networks/create", query: {}, body: { Name: "a", Mtu: 1 }, version };
      expect(await faultsIn([unknown], version)).toEqual(["POST /networks/create body.Mtu is unknown"]);
    } finally {
      proxy.close();
    }
  });

  test("a lab on a bare wire, as release 0.1 made it, keeps that wire and its addresses", async () => {
    await engine.docker.getContainer((await engine.docker.listContainers())[0].Id).remove({ force: true });
    await engine.docker.getNetwork("theirs").remove();
    contentsBefore = await contentsOf(engine.docker);
    const proxy = await startProxy(engine, DOCKER_29);
    try {
      await withLab({ name: "bare", nodes: 1, cluster: "none" }, { socket: proxy.socket }, async (run) => {
        await run("up");
        const [{ Labels }] = await engine.docker.listContainers();
        const mark = { labId: Labels["labwright.lab-id"], lab: "bare", owner: Labels["labwright.owner"] };
        await sweep(await connectEngine(testContext(), engine.socket), mark);
        const bridge = "com.docker.network.bridge";
        const Options = { [`${bridge}.inhibit_ipv4`]: "true", [`${bridge}.enable_ip_masquerade`]: "false" };
        await engine.docker.createNetwork({ Name: nameOf(mark, "wire"), Labels: labelsOf(mark), Options });

        await run("up");
        const { stdout } = await run("exec", "1", "--", "ip", "-d", "address", "show", "eth0");
        expect(stdout).toMatch(/veth.*inet 172\.28\.0\.11\/24/s);
      });
    } finally {
      proxy.close();
    }
  });

  test("an engine with no address range left is named, and nothing is left of the lab", async () => {
    const fill = (n) => engine.docker.createNetwork({ Name: `filler-${n}` });
    for (let n = 0; await fill(n).catch(() => false); n++) expect(n).toBeLessThan(31);
    const before = await contentsOf(engine.docker);
    const refused = await user.lab({ name: "crowded" })(["up", "--json"]);
    expect(JSON.parse(expectExit(refused, 3).stdout).error.code).toBe("docker.no-subnet");
    expect(await contentsOf(engine.docker)).toEqual(before);
  });
});
