import { writeFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { LabProvider } from "../../../components/provider/provider.js";
import { installation } from "../../../components/provider/resources/installation.js";
import { scope } from "../../../components/provider/resources/scope.js";
import { membershipOf, requireQuorum, without } from "../../../engine/distros/rke/members.js";
import { lossesBetween } from "../../../engine/lifecycle/changes.js";
import { refuseUnsafeChange } from "../../../engine/lifecycle/cluster-changes.js";
import { loadLab, lockVersions, planFromFile } from "../../../engine/lab/load.js";
import { EXISTING, expectOnly, labFile, planOf, problemsOf, refusal } from "../spec/labs.js";

const at = (version) => ({ ...EXISTING, cluster: { version } });
const named = (...names) => ({ nodes: names.map((name) => ({ name })) });
const withRoles = (...all) => ({ nodes: all.map((roles) => ({ roles })) });
const ALL = ["etcd", "controlplane", "worker"];

describe("an installed cluster", () => {
  test.each([
    [at("1.30"), at("1.32"), /skip a minor.*Upgrade to "1\.31" first/],
    [at("1.31"), at("1.30"), /go back from Kubernetes 1\.31\.10 to 1\.30\.14.*reset/],
    [at("1.30.14"), at("1.30.3"), /go back/],
    [named("a"), named("b"), /lose all of its etcd members at once: a/],
    [withRoles(["etcd", "worker"], ["controlplane"]), withRoles(ALL), /whole control plane at once: demo-2/],
    [named("a", "b", "c"), named("a", "b", "d"), /give d the address 172\.28\.0\.13 while c still has it/],
  ])("refuses change %#", (old, next, pattern) => {
    const { code, message, fix } = refusal(() => refuseUnsafeChange(planOf(old), planOf(next)));
    expect([code, `${message} ${fix}`]).toEqual(["lab.cannot-change", expect.stringMatching(pattern)]);
  });

  test.each([
    [at("1.30.3"), at("1.30.14"), []],
    [at("1.30"), at("1.31"), []],
    [{ nodes: 1 }, { nodes: 3 }, []],
    [withRoles(ALL, [], []), { nodes: 3 }, []],
    [{ nodes: 3 }, { nodes: 1 }, ["removes demo-2", "removes demo-3"]],
    [{ nodes: 3 }, withRoles(ALL, ALL, []), ["takes demo-3 out of the cluster"]],
    [{}, { cluster: { byHand: true } }, ["removes the rke cluster"]],
  ])("takes change %#, and says what is lost", (old, next, losses) => {
    refuseUnsafeChange(planOf(old), planOf(next));
    expect(lossesBetween(planOf(old), planOf(next))).toEqual(losses);
  });

  test("tells both in a preview", async () => {
    const events = [];
    const provider = new LabProvider("0.0.0", { scope, installation }, (_urn, event) => events.push(event));
    const diff = (type, old, next) =>
      provider.diff(
        "id",
        `urn:pulumi:dev::labs::labwright:index:${type}::demo`,
        { plan: planOf(old), drift: [] },
        { plan: planOf(next) },
      );
    await diff("Scope", { nodes: 3 }, { nodes: 1 });
    expect(events).toEqual([
      { type: "warning", text: expect.stringMatching(/removes demo-3\. The data there is lost/) },
    ]);
    await expect(diff("Installation", at("1.30"), at("1.32"))).rejects.toThrow("skip a minor");
  });
});

test("whichever nodes come and go, those that stay keep their addresses, and none is shared", () => {
  const names = fc.shuffledSubarray([..."abcdefg"], { minLength: 1 });
  const file = labFile("");
  fc.assert(
    fc.property(fc.array(names, { minLength: 2, maxLength: 4 }), (edits) => {
      let before = new Map();
      for (const edit of edits) {
        writeFileSync(file, stringify({ name: "demo", ...named(...edit) }));
        const { plan, lock } = loadLab(file);
        lockVersions({ file, lock });
        const now = new Map(plan.nodes.map(({ name, address }) => [name, address]));
        for (const [name, address] of now) expect(address).toBe(before.get(name) ?? address);
        expect(new Set(now.values()).size).toBe(edit.length);
        before = now;
      }
    }),
    { seed: 8, numRuns: 15 },
  );
});

test("an address in the lab file outranks the lock file, as does another subnet", () => {
  const file = labFile(stringify({ name: "demo", ...named("a", "b") }));
  lockVersions(loadLab(file));
  const addressesOf = (lab) => {
    writeFileSync(file, stringify({ name: "demo", ...lab }));
    return planFromFile(file).nodes.map(({ address }) => address);
  };
  expect(addressesOf({ nodes: [{ name: "a", address: "172.28.0.12" }, { name: "b" }] })).toEqual([
    "172.28.0.12",
    "172.28.0.11",
  ]);
  expect(addressesOf({ ...named("b"), network: { subnet: "172.30.0.0/24" } })).toEqual(["172.30.0.11"]);
});

describe("rke's members", () => {
  const nodes = [1, 2, 3].map((n) => ({ hostnameOverride: `demo-${n}`, internalAddress: `172.28.0.1${n}`, role: ALL }));
  const current = {
    serial: 4,
    instances: { "demo-1": "one", "demo-2": "two", "demo-3": "three" },
    rke: { currentState: { rkeConfig: { kubernetesVersion: "v1", nodes, kept: true } } },
  };
  const beside = (...ids) =>
    membershipOf(
      {
        plan: planOf({ nodes: ids.length }),
        machines: ids.map((instanceId, n) => ({ name: `demo-${n + 1}`, instanceId })),
      },
      current,
    );

  test("tells a rebuilt machine from one that leaves, and only the first costs a vote", () => {
    const membership = beside("one", "new");
    expect(membership.departures).toEqual([
      { name: "demo-2", address: "172.28.0.12", rebuilt: true },
      { name: "demo-3", address: "172.28.0.13", rebuilt: false },
    ]);
    requireQuorum(current, beside("one"));
    expect(() => requireQuorum(current, beside("one", "new", "newer"))).toThrow("no etcd quorum");
  });

  test("a state without them keeps all else", () => {
    expect(without(current, ["demo-2", "demo-3"])).toEqual({
      serial: 5,
      digest: "",
      instances: { "demo-1": "one" },
      rke: { currentState: { rkeConfig: { kubernetesVersion: "v1", nodes: [nodes[0]], kept: true } } },
    });
  });
});

test.each([
  [{ cluster: { kind: "rke2", byHand: true } }, "cluster.byHand", /It is for rke/],
  [{ cluster: { byHand: true }, rancher: true }, "rancher", /student installs/],
  [{ cluster: { byHand: true }, manifests: ["a.yaml"] }, "manifests", /student installs/],
])("%j is refused", (args, path, pattern) => expectOnly(problemsOf(args), path, pattern));
