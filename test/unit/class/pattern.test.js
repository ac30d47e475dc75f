import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { readPattern } from "../../../engine/lab/pattern.js";
import { slotsFor } from "../../../stacks/ci/slots.js";

const folder = mkdtempSync(join(tmpdir(), "pattern-"));
afterAll(() => rmSync(folder, { recursive: true }));

function patternOf(lab) {
  writeFileSync(join(folder, "lab.yaml"), JSON.stringify({ name: "demo", ...lab }));
  return readPattern(join(folder, "lab.yaml"));
}

test("a copy has its own names and addresses in all that derives from them", () => {
  const pattern = patternOf({
    nodes: [{}, { name: "demo-rancher", roles: [] }, { name: "extra" }],
    rancher: { install: "docker", runsOn: "demo-rancher" },
    proxy: "http://proxy.example.test:3128",
  });
  const copy = pattern.copy("demo-07", ["172.28.0.31", "172.28.0.32", "172.28.0.33"], { class: "c1" });
  expect(copy.nodes.map(({ name }) => name)).toEqual(["demo-07-1", "demo-07-rancher", "extra"]);
  expect(copy).toMatchObject({ addons: { rancher: { node: "demo-07-rancher" } }, terms: { class: "c1" } });
  expect(JSON.stringify(copy)).not.toMatch(/172\.28\.0\.1[123]|demo-(1|rancher)/);
});

test.each([
  [
    { target: { kind: "existing", user: "root" }, os: "debian-13", nodes: [{ address: "192.0.2.5" }] },
    "makes no machines",
  ],
  [{ nodes: [{ address: "172.28.0.50" }] }, "an address of its own"],
  [{ target: { kind: "local", ports: { api: 16443 } } }, "the same target.ports"],
  [{ rancher: { password: { env: "PASSWORD" } } }, "the same rancher.password"],
])("%j serves for no more than one lab", (lab, message) => {
  expect(() => patternOf(lab).refuseShared()).toThrow(message);
});

test("slots are whole, skip the gateway, and must fit", () => {
  const pattern = patternOf({
    nodes: 2,
    network: { subnet: "172.28.0.0/28", firstAddress: "172.28.0.9", gateway: "172.28.0.10" },
  });
  expect(slotsFor(pattern)).toEqual([
    ["172.28.0.9", "172.28.0.11"],
    ["172.28.0.12", "172.28.0.13"],
  ]);
  expect(() => slotsFor(pattern, 3)).toThrow("room for 2 slots");
});
