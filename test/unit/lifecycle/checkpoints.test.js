import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { heldPlanFor, holdingPlan, orHeldPlan } from "../../../components/state/held-plan.js";
import { markFinished, markUnfinished } from "../../../engine/lab/unfinished.js";
import { describeLosses } from "../../../engine/lifecycle/changes.js";
import * as compare from "../../../engine/lifecycle/checkpoints/compare.js";
import * as records from "../../../engine/lifecycle/checkpoints/records.js";
import { checkRoom } from "../../../engine/targets/local/checkpoints.js";
import { home } from "../../../engine/lab/home.js";
import { planOf, refusal, scratchFolder, VSPHERE } from "../spec/labs.js";

const checkpointOf = (id, name, args = { nodes: 1 }) => {
  const plan = planOf(args);
  const instances = Object.fromEntries(plan.nodes.map((node) => [node.name, `${node.name} at first`]));
  return { format: 1, id, name, savedAt: `2026-01-0${id}T00:00:00.000Z`, instances, plan };
};
const ids = () => records.readCheckpoints("demo").map(({ id }) => id);

beforeEach(() => {
  vi.stubEnv("LABWRIGHT_HOME", scratchFolder());
  return () => vi.unstubAllEnvs();
});

describe("records", () => {
  test("one that is begun is no checkpoint, and one that is finished replaces its namesake", () => {
    records.finishCheckpoint("demo", checkpointOf("1", "start"));
    records.finishCheckpoint("demo", checkpointOf("2", "other"));
    records.beginCheckpoint("demo", "3");
    expect([ids(), records.looseIds("demo")]).toEqual([["1", "2"], ["3"]]);
    records.finishCheckpoint("demo", checkpointOf("3", "start"));
    expect([ids(), records.looseIds("demo")]).toEqual([["2", "3"], ["1"]]);
    expect(records.findCheckpoint("demo").id).toBe("3");
  });

  test("a damaged one is named", () => {
    const path = join(home.lab("demo"), "checkpoints", "1.json");
    mkdirSync(join(path, ".."), { recursive: true });
    writeFileSync(path, '{"format": 2}');
    expect(refusal(ids)).toMatchObject({ code: "checkpoint.damaged", subject: path });
  });

  test("an edit that loses a machine names the checkpoints that go with it", () => {
    records.finishCheckpoint("demo", checkpointOf("1", "alone"));
    records.finishCheckpoint("demo", checkpointOf("2", "three", { nodes: 3 }));
    const shrinking = (lab) => describeLosses(planOf({ ...lab, nodes: 3 }), planOf({ ...lab, nodes: 1 }));
    expect(shrinking(VSPHERE)).toMatch(/So is the checkpoint three\.$/);
    expect(shrinking({ target: "local" })).toMatch(/The data there is lost\.$/);
  });
});

describe("beside the lab", () => {
  const checkpoint = { ...checkpointOf("1", "start"), cluster: compare.digestOfIdentity("ours") };
  const present = { plan: checkpoint.plan, identity: "ours" };
  const parts = [{ id: "1", node: "demo-1" }];

  test.each([
    [{}, parts, undefined],
    [{ plan: planOf({ nodes: [{ name: "other" }] }) }, parts, undefined],
    [
      { plan: planOf({ nodes: [{ address: "172.28.0.99" }] }) },
      parts,
      "demo-1 has been given another address or system since",
    ],
    [{}, [{ id: "2", node: "demo-1" }], "its copy of demo-1 is gone"],
    [{ identity: "another" }, parts, "its cluster has been removed since"],
  ])("flaw %#", (change, held, flaw) => expect(compare.flawOf(checkpoint, { ...present, ...change }, held)).toBe(flaw));

  test.each([
    [{ gates: { timeout: 5 }, target: { kind: "local", ports: { api: 7443 } } }, []],
    [{ nodes: 2, cluster: { version: "1.31" } }, ["demo-2 is new, and is removed", "Kubernetes was 1.30.3"]],
    [{ rancher: true }, ["there was no Rancher"]],
    [{ firewall: { open: ["8080/tcp"] } }, ["the settings of ports were others"]],
  ])("changes %#", (change, phrases) => {
    const now = planOf({ nodes: 1, ...change });
    expect(compare.changesSince(checkpoint, now)).toEqual(phrases);
    expect(compare.planAfterReset(checkpoint, now)).toMatchObject({
      gates: now.gates,
      target: now.target,
      nodes: { length: 1 },
    });
  });
});

describe("a held plan", () => {
  const withPassword = (value, more) =>
    planOf({ ...VSPHERE, target: { ...VSPHERE.target, password: { value } }, ...more });
  const file = () => join(home.lab("demo"), "held-plan.json");

  /** As in a process that the verb's Pulumi has started. */
  const below = (held, work) =>
    holdingPlan({ file: "/labs/lab.yaml", ...held }, async (env) => {
      for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
      try {
        work();
      } finally {
        for (const name of Object.keys(env)) vi.stubEnv(name, undefined);
      }
    });

  test("takes the program's place and its secrets, which are not written down", async () => {
    const own = withPassword("today's", { nodes: 3 });
    await below({ plan: withPassword("yesterday's", { nodes: 1 }), isRewind: true }, () => {
      expect(readFileSync(file(), "utf8")).not.toContain("day's");
      expect(orHeldPlan(own)).toEqual(withPassword("today's", { nodes: 1 }));
      expect(refusal(() => orHeldPlan(planOf(VSPHERE))).message).toContain("target.password");
    });
    expect([existsSync(file()), orHeldPlan(own)]).toEqual([false, own]);
  });

  test("counts for nothing once its verb is dead, whoever has its process ID, and an unfinished reset then stops the program", () => {
    const own = planOf({});
    markUnfinished("demo", "reset start");
    writeFileSync(file(), JSON.stringify({ pid: process.pid, isRewind: true, plan: planOf({ nodes: 1 }) }));
    expect(() => orHeldPlan(own)).toThrow("`labwright reset start` has not finished");
    markFinished("demo");
    expect(orHeldPlan(own)).toBe(own);
  });

  test("of `up` is applied whatever has become of the file, and stops a program that would destroy more", async () => {
    const [before, plan] = [planOf({ nodes: 3 }), planOf({ nodes: 2 })];
    await below({ plan, before }, () => {
      expect(heldPlanFor("/labs/lab.yaml", expect.unreachable).plan).toEqual(plan);
      expect(heldPlanFor("/labs/other.yaml", () => planOf({ name: "other" }))).toBeUndefined();
      expect(orHeldPlan(before)).toBe(before);
      expect(refusal(() => orHeldPlan(planOf({ nodes: 1 }))).message).toContain("program removes demo-2, and");
    });
  });
});

test("a local checkpoint needs room for itself and for a reset, and a disk that cannot be measured is refused", () => {
  const GIB = 2 ** 30;
  checkRoom(GIB, 2.5 * GIB);
  expect(() => checkRoom(GIB, 2.4 * GIB)).toThrow("has 2.4 GiB free, and needs 2.5 GiB");
  expect(() => checkRoom(NaN, NaN)).toThrow();
});
