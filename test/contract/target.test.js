// The Target contract, as one story per target: each test starts where the one before ended.
import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { openTarget } from "../../dist/engine/catalogue.js";
import { mustRun } from "../../dist/engine/host/commands.js";
import { withHosts } from "../../dist/engine/host/hosts.js";
import { deriveKeyPair, newSeed } from "../../dist/engine/host/keys.js";
import { waitForHost } from "../../dist/engine/host/wait.js";
import { testContext } from "../support/context.js";
import { fixtures } from "./fixtures.js";

const context = testContext();
const NOTE = "/var/tmp/contract-note";

/** Opens the target anew for every call, as separate runs would, so that nothing can be remembered in memory. */
function labOf(plan) {
  const mark = { labId: randomBytes(6).toString("hex"), lab: plan.name, owner: "contract-test" };
  const seed = newSeed();
  const keys = (label) => ({ loginKey: deriveKeyPair(seed, "login"), hostKey: deriveKeyPair(seed, `host ${label}`) });
  const use = async (work) => {
    const target = await openTarget(plan.target, mark);
    return work(target).finally(() => target.close());
  };
  const call = (method, ...args) => use((target) => target[method](...args, context));
  const request = (node) => ({ node, os: plan.os, network: plan.network, site: lab.site, ...keys(node.name) });
  const lab = {
    plan,
    mark,
    call,
    keys,
    use,
    ensureSite: async () => (lab.site = await call("ensureSite", { plan, ...keys("site") })),
    ensure: (node) => call("ensureMachine", request(node)),
    inspect: (node) => call("inspectMachine", request(node)),
    list: async () => (await call("list")).toSorted((a, b) => a.name.localeCompare(b.name)),
  };
  return lab;
}

function onMachine(machine, work) {
  return withHosts([machine], async (hosts) => {
    await waitForHost(hosts.get(machine.name), context);
    return work(hosts.get(machine.name));
  });
}

const noteOn = (machine) => onMachine(machine, (host) => host.readFile(NOTE));
const statusOf = ({ name, instanceId }, running = true) => ({ name, instanceId, running });

describe.for(fixtures)("the $name target", ({ start, ownsMachines }) => {
  let folder, fixture, lab, neighbour, nodes, machines, neighboursMachine;

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "contract-"));
    vi.stubEnv("LABWRIGHT_HOME", join(folder, "home"));
    fixture = await start(folder);
    const { plan } = fixture;
    nodes = plan.nodes.slice(0, 2).toSorted((a, b) => a.name.localeCompare(b.name));
    lab = labOf({ ...plan, nodes });
    neighbour = labOf({ ...plan, name: `${plan.name}-neighbour`, nodes: [plan.nodes[2]] });
  });

  afterAll(async () => {
    try {
      await Promise.all([lab?.call("sweep"), neighbour?.call("sweep")]);
    } finally {
      await fixture?.stop();
      vi.unstubAllEnvs();
      rmSync(folder, { recursive: true, force: true });
    }
  });

  test("verifies a lab without creating anything, and removes nothing from one that never began", async () => {
    await lab.call("verify", lab.plan);
    expect(await lab.list()).toEqual([]);
    await lab.call("destroyMachine", nodes[0].name);
    await lab.call("sweep");
  });

  test("makes a site, and adopts it the second time", async () => {
    const site = await lab.ensureSite();
    expect(await lab.ensureSite()).toEqual(site);
    expect(JSON.parse(JSON.stringify(site))).toEqual(site);
    expect(await lab.call("inspectSite", site)).toEqual([]);
  });

  test("gives machines side by side that run commands as root, at their planned addresses", async () => {
    await neighbour.ensureSite();
    [neighboursMachine, ...machines] = await Promise.all([
      neighbour.ensure(neighbour.plan.nodes[0]),
      ...nodes.map(lab.ensure),
    ]);
    expect(machines.map(({ name }) => name)).toEqual(nodes.map(({ name }) => name));
    expect(new Set([neighboursMachine, ...machines].map(({ instanceId }) => instanceId)).size).toBe(3);
    for (const [index, machine] of machines.entries()) {
      await onMachine(machine, async (host) => {
        expect(await mustRun(host, ["id", "-u"])).toBe("0\n");
        expect((await host.sshdEndpoint()).address).toBe(nodes[index].address);
        await host.writeFile(NOTE, machine.name);
        // A power cut comes later.
        await mustRun(host, ["sync", NOTE, "/var/tmp"]);
      });
    }
  });

  test(`pins the host key that ${ownsMachines ? "it was given" : "it meets"}`, async () => {
    for (const machine of machines) {
      const unpinned = { ...machine, login: { ...machine.login, hostKey: undefined } };
      expect(machine.login.hostKey).toBe(await onMachine(unpinned, (host) => host.hostKey()));
      expect(machine.login.hostKey === lab.keys(machine.name).hostKey.publicKey).toBe(ownsMachines);
    }
  });

  test("adopts its machines the second time, and finds nothing to repair", async () => {
    await lab.call("verify", lab.plan);
    expect(await Promise.all(nodes.map(lab.ensure))).toEqual(machines);
    expect(await Promise.all(nodes.map(lab.inspect))).toEqual([[], []]);
    expect(await noteOn(machines[0])).toBe(nodes[0].name);
  });

  test("lists the lab's own machines only", async () => {
    expect(await lab.list()).toEqual(machines.map((machine) => statusOf(machine)));
    expect(await neighbour.list()).toEqual([statusOf(neighboursMachine)]);
  });

  test(`sees a stopped machine, and ${ownsMachines ? "starts it" : "leaves starting it to its owner"}`, async () => {
    await fixture.powerOff(lab.mark, nodes[0].name);
    expect(await lab.inspect(nodes[0])).toEqual([expect.any(String)]);
    expect(await lab.list()).toEqual([statusOf(machines[0], false), statusOf(machines[1])]);
    if (!ownsMachines) {
      await expect(lab.call("verify", lab.plan)).rejects.toMatchObject({ code: "ssh.unreachable" });
      await fixture.powerOn(nodes[0].name);
    }
    expect(await lab.ensure(nodes[0])).toEqual(machines[0]);
    expect(await noteOn(machines[0])).toBe(nodes[0].name);
    expect(await lab.inspect(nodes[0])).toEqual([]);
  });

  test(`${ownsMachines ? "has" : "has no"} power and checkpoints`, async () => {
    const abilities = await lab.use(async ({ power, checkpoints }) => [power, checkpoints].map(Boolean));
    expect(abilities).toEqual([ownsMachines, ownsMachines]);
  });

  if (ownsMachines)
    test("reverts to each of two checkpoints, as the same machines", async () => {
      const names = nodes.map(({ name }) => name);
      const store = (method, ...args) => lab.use(({ checkpoints }) => checkpoints[method](...args, context));
      const power = (method) => lab.use(({ power }) => Promise.all(names.map((name) => power[method](name, context))));
      // One on the root, one that the engine would blank, and one on a volume.
      const files = [NOTE, "/etc/hosts", "/var/lib/docker/contract-note"];
      const script = (text) => onMachine(machines[1], (host) => mustRun(host, ["sh", "-ec", text, "sh", ...files]));
      const mark = (word) => script(`for file; do echo "# ${word}" >>$file; done; sync`);
      const marks = () => script('tail -qn 1 "$@" | grep -o "[a-z]*$"');
      const save = async (id) => {
        await store("verify", names);
        const live = await lab.use(async ({ checkpoints }) => checkpoints.live);
        if (!live) await power("stop");
        await store("save", id, names);
        if (!live) await power("start");
      };
      const revert = async (id) => {
        await store("revert", id, names);
        expect(await lab.list()).toEqual(machines.map((machine) => statusOf(machine, false)));
        await power("start");
        return marks();
      };

      await mark("first");
      await save("a1");
      await mark("second");
      await save("b2");
      await mark("third");
      expect(await store("list")).toHaveLength(4);
      expect(await neighbour.use(({ checkpoints }) => checkpoints.list(context))).toEqual([]);
      expect(await revert("a1")).toBe("first\n".repeat(3));
      await store("remove", "a1");
      await store("remove", "a1");
      expect(await store("list")).toEqual(expect.arrayContaining(names.map((node) => ({ id: "b2", node }))));
      expect(await store("list")).toHaveLength(2);
      expect(await revert("b2")).toBe("second\n".repeat(3));
      expect(await Promise.all(nodes.map(lab.ensure))).toEqual(machines);
    });

  test("leaves a machine alone that another lab asks it to destroy", async () => {
    await neighbour.call("destroyMachine", nodes[0].name);
    expect(await noteOn(machines[0])).toBe(nodes[0].name);
  });

  test(`destroys a machine twice, after which it is ${ownsMachines ? "gone" : "only forgotten"}`, async () => {
    await lab.call("destroyMachine", nodes[0].name);
    await lab.call("destroyMachine", nodes[0].name);
    expect(await lab.list()).toEqual([statusOf(machines[1])]);
    expect(await lab.inspect(nodes[0])).toEqual(ownsMachines ? undefined : []);
  });

  test(`then gives ${ownsMachines ? "a new machine" : "the same machine"} for that node`, async () => {
    const again = await lab.ensure(nodes[0]);
    expect(again.login).toEqual(machines[0].login);
    expect(again.instanceId !== machines[0].instanceId).toBe(ownsMachines);
    expect(await noteOn(again)).toBe(ownsMachines ? undefined : nodes[0].name);
  });

  test("sweeps twice, with a dead guest, and spares the other lab", async () => {
    await fixture.powerOff(lab.mark, nodes[0].name);
    await lab.call("sweep");
    await lab.call("sweep");
    expect(await lab.list()).toEqual([]);
    expect(await lab.use(async ({ checkpoints }) => (await checkpoints?.list(context)) ?? [])).toEqual([]);
    expect(await lab.inspect(nodes[1])).toEqual(ownsMachines ? undefined : []);
    expect(await lab.call("inspectSite", lab.site)).toEqual(ownsMachines ? [expect.any(String)] : []);

    expect(await neighbour.list()).toEqual([statusOf(neighboursMachine)]);
    expect(await neighbour.call("inspectSite", neighbour.site)).toEqual([]);
    expect(await onMachine(neighboursMachine, (host) => mustRun(host, ["id", "-u"]))).toBe("0\n");
  });
});
