import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { planForeignFile } from "../../../engine/import/foreign-lab.js";
import { testContext } from "../../support/context.js";
import { makeLab } from "../../support/lab.js";
import { POSIX } from "../../support/platform.js";
import { labFile } from "../spec/labs.js";
import { CLUSTER } from "./files.js";

test("import prints or writes a lab, overwrites nothing unasked, and export writes it back", async () => {
  const { folder, labwright, remove } = await makeLab();
  onTestFinished(remove);
  writeFileSync(join(folder, "mön cluster.yml"), CLUSTER);
  const { json } = await labwright(["import", "mön cluster.yml", "--json", "--os", "rocky-9"]);
  expect(json).toMatchObject({
    ok: true,
    complete: true,
    warnings: [],
    nodes: { length: 3 },
    lab: expect.stringContaining("os: rocky-9"),
  });
  const write = () => labwright(["import", "mön cluster.yml", "--os", "rocky-9", "-o", "lab.yaml"]);
  expect([(await write()).exitCode, (await write()).exitCode]).toEqual([0, 2]);
  expect(readFileSync(join(folder, "lab.yaml"), "utf8")).toBe(json.lab);
  expect((await labwright(["export", "--with-secrets"])).exitCode).toBe(2);
  expect((await labwright(["export", "-o", "cluster.yml"])).exitCode).toBe(0);
  if (POSIX) expect(statSync(join(folder, "cluster.yml")).mode & 0o777).toBe(0o600);
});

test("the doctor's plan has the file's own version, keys and passwords, and the addresses of its names", async () => {
  const file = labFile(`
    kubernetes_version: v1.20.6-rancher1-1
    private_registries: [{url: r.test, user: u, password: hunter2, is_default: true}]
    nodes: [{address: localhost, user: u, role: [etcd, controlplane, worker], ssh_key: the key}]`);
  const { plan, withKeys } = await planForeignFile(file, testContext());
  expect(plan).toMatchObject({
    cluster: { version: "1.20.6", release: "v1.20.6-rancher1-1" },
    nodes: [{ name: "localhost", address: "127.0.0.1" }],
    registry: { password: { value: "hunter2" } },
  });
  expect(withKeys([{ name: "localhost", login: {} }])[0].login).toEqual({ privateKey: { value: "the key" } });
});
