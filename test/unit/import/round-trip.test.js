import { writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { stringify } from "yaml";
import { exportLab } from "../../../engine/import/export.js";
import { renderLab } from "../../../engine/import/index.js";
import { planFromFile } from "../../../engine/lab/load.js";
import { labFile } from "../spec/labs.js";
import { importLab } from "./files.js";

const maybe = (model) =>
  fc.record(Object.fromEntries(Object.entries(model).map(([key, value]) => [key, fc.constant(value)])), {
    requiredKeys: [],
  });

const SHARED = {
  network: { pods: "10.100.0.0/14", services: "10.96.0.0/16", domain: "school.test", ntp: ["10.7.0.1"] },
  proxy: { url: "http://proxy.test:3128", user: "me", password: { env: "PROXY_PASSWORD" } },
  registry: { url: "mirror.test:5000", user: "pull", password: { file: resolve("/run/it's secret") } },
  firewall: { open: ["8080/tcp"] },
  user: "student",
};
const DISTROS = {
  rke: {
    lab: { ...SHARED, os: "rocky-9", docker: "26.0" },
    cluster: {
      version: "1.29",
      settings: { network: { plugin: "calico", mtu: 1400 }, dns: { upstreamnameservers: ["10.7.0.1"] } },
    },
  },
  okd3: {
    lab: SHARED,
    cluster: {
      users: [{ name: "ada", admin: true, password: { env: "ADA" } }],
      appsDomain: "apps.test",
      minimum: { memory: "2GiB" },
      settings: { openshift_master_max_requests_inflight: 200, ldap_password: { env: "LDAP" }, answer: "no" },
    },
  },
};

function labsOf(kind) {
  const node = fc.record({ roles: fc.constantFrom(["worker"], ["infra"]), second: fc.boolean() });
  const target = maybe({ keyFile: "/keys/mÿ key", port: 2222, bastion: { address: "jump.test", user: "jump" } });
  const parts = [fc.array(node, { maxLength: 4 }), target, maybe(DISTROS[kind].lab), maybe(DISTROS[kind].cluster)];
  return fc.tuple(...parts).map(([others, target, lab, cluster]) => ({
    name: "trip",
    target: { kind: "existing", user: "admin", ...target },
    nodes: [{ roles: ["etcd", "controlplane"] }, { roles: ["infra"] }, { roles: ["worker"] }, ...others].map(
      ({ roles, second }, index) => ({
        address: `10.7.0.${20 - index}`,
        roles,
        ...(second && { internalAddress: `10.8.0.${index}` }),
        ...(index === 2 && { name: "odd", user: "other", port: 2200 }),
      }),
    ),
    cluster: { kind, ...cluster },
    ...lab,
  }));
}

test.each(["rke", "okd3"])("import after export gives the same plan of %s", async (kind) => {
  const isTheSame = async (lab) => {
    const file = labFile(stringify(lab));
    const [plain, again] = ["plain.yml", "again.yaml"].map((name) => join(dirname(file), name));
    writeFileSync(plain, (await exportLab(file)).text);
    const result = importLab({ file: plain });
    writeFileSync(again, renderLab(result.lab));
    expect(planFromFile(again)).toEqual(planFromFile(file));
    expect(result.warnings.filter((text) => text.includes("left out"))).toEqual([]);
  };
  await fc.assert(fc.asyncProperty(labsOf(kind), isTheSame), { seed: 10, numRuns: 25 });
});

test("an export shows a secret only when asked, and says what it has no place for", async () => {
  vi.stubEnv("MIRROR", "hunter2");
  const registry = { url: "mirror.test", user: "pull", password: { env: "MIRROR" } };
  const file = labFile(stringify({ name: "a", registry, manifests: ["a.yaml"], nodes: [{}, { roles: [] }] }));
  const { text, warnings } = await exportLab(file);
  expect(text).not.toContain("hunter2");
  expect(warnings.join("\n")).toMatch(/manifests; spare nodes[^]*--with-secrets/);
  expect((await exportLab(file, { withSecrets: true })).text).toContain("password: hunter2");
  await expect(exportLab(labFile("name: a\ncluster: rke2"))).rejects.toMatchObject({ code: "export.no-format" });
  vi.unstubAllEnvs();
});
