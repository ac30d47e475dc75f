import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { urlsOf } from "../../../engine/contracts/urls.js";
import { lossesBetween, obstacleBetween } from "../../../engine/lifecycle/changes.js";
import { imagesOf } from "../../../engine/lifecycle/images.js";
import { loadLab, lockVersions, planFromFile } from "../../../engine/lab/load.js";
import { formatAdminRequest } from "../../../engine/report/admin-request.js";
import { expectOnly, labFile, planOf, planOfText, problemsOf, VSPHERE } from "../spec/labs.js";

const lab = (kind, version, rest) => ({ ...VSPHERE, size: { memory: "8GiB" }, cluster: { kind, version }, ...rest });
const on = (rest) => lab("rke2", "1.35", rest);
const rancherOf = (args) => planOf(args).addons.rancher;
const chart = (changes) =>
  on({ charts: [{ name: "a", repository: "https://charts.test", version: "1.0.0", ...changes }] });
const SPARE = [{}, { roles: [] }];

describe("Rancher's version", () => {
  test.for([
    ["rke", "1.27", "2.8.5"],
    ["rke", "1.30", "2.11.3"],
    ["rke", "1.32", "2.11.3"],
    ["rke2", "1.32", "2.13.3"],
    ["rke2", "1.36", "2.15.0"],
  ])("on %s %s is by default %s", ([kind, version, expected]) => {
    const plan = planOf(lab(kind, version, { rancher: true }));
    expect([plan.addons.rancher.version, plan.warnings]).toEqual([expected, []]);
  });

  test.for([
    ["rke", "1.32", "2.12", /no longer runs on.*Use "2\.11", or a cluster of rke2/],
    ["rke", "1.31", "2.9", /up to 1\.30, and the lab has 1\.31/],
    ["rke2", "1.35", "2.13.8", /up to 1\.34.*Use "2\.15"/],
    ["rke2", "1.35", "2.4", /not a version.*2\.14 or 2\.15/],
    ["rke2", "1.37.0+rke2r1", undefined, /No Rancher/],
  ])("on %s %s cannot be %s", ([kind, kubernetes, version, pattern]) => {
    expectOnly(problemsOf(lab(kind, kubernetes, { rancher: { version } })), "rancher.version", pattern);
  });

  test("that is made for newer clusters is a warning", () => {
    expect(planOf(lab("rke2", "1.30", { rancher: { version: "2.15" } })).warnings).toEqual([
      expect.stringContaining("1.34 to 1.36"),
    ]);
  });

  test("is read as it is spelt, and is locked", () => {
    expect(planOfText("name: a\nrancher: {version: 2.10}").addons.rancher.version).toBe("2.10.3");
    const file = labFile("name: a\nrancher: true");
    lockVersions(loadLab(file));
    const lock = file.replace(".yaml", ".lock.json");
    writeFileSync(lock, readFileSync(lock, "utf8").replace("2.11.3", "2.10.1"));
    expect(planFromFile(file).addons.rancher.version).toBe("2.10.1");
  });

  test("cannot go back", () => {
    const [older, newer] = ["2.9", "2.10"].map((version) => planOf(lab("rke", "1.30", { rancher: { version } })));
    expect([obstacleBetween(older, newer), obstacleBetween(newer, older)]).toEqual([
      undefined,
      "go back from Rancher 2.10.3 to 2.9.3",
    ]);
  });
});

describe("Rancher's charts", () => {
  test("are cert-manager and Rancher's, pinned, with a name that leads to the first ingress node", () => {
    const { hostname, charts } = rancherOf(
      on({ rancher: { values: { extraEnv: [{ name: "A", value: "b" }], replicas: 1 } } }),
    );
    expect(hostname).toBe("rancher.192-0-2-11.sslip.io");
    expect(charts).toMatchObject([
      { name: "cert-manager", source: { version: "v1.20.3" }, values: { crds: { enabled: true } } },
      {
        namespace: "cattle-system",
        source: { version: "2.15.0" },
        values: { hostname, replicas: 1, extraEnv: [{ value: `https://${hostname}` }, { name: "A" }] },
      },
    ]);
  });

  test("leave cert-manager out where the user brings a certificate", () => {
    const { charts } = rancherOf(on({ rancher: { values: { ingress: { tls: { source: "secret" } } } } }));
    expect(charts.map(({ name }) => name)).toEqual(["rancher"]);
  });

  test("have their name on the page for vCenter's administrator", () => {
    const page = formatAdminRequest(planOf(on({ rancher: { hostname: "rancher.example.test" } })));
    expect(page).toMatch(/Must resolve +rancher\.example\.test A 192\.0\.2\.11/);
  });

  test("are reached past the proxy", () => {
    expect(
      planOf(on({ rancher: { hostname: "rancher.example.test" }, proxy: "http://proxy.test:3128" })).proxy.noProxy,
    ).toContain("rancher.example.test");
  });

  test("have the endpoint's port in their URL on the local target", () => {
    expect(urlsOf(planOf({ rancher: true }), { https: "127.0.0.1:28443" }).rancher).toBe(
      "https://rancher.demo.localhost:28443",
    );
  });
});

test("Rancher's container takes the spare node, brings Docker, and needs no name", async () => {
  const plan = planOf(on({ nodes: SPARE, rancher: { install: "docker", version: "2.8" } }));
  expect(plan).toMatchObject({
    docker: expect.any(String),
    addons: { rancher: { node: "demo-2", hostname: "192.0.2.12", charts: [] } },
  });
  const alone = planOf(lab("none", undefined, { rancher: { install: "docker" }, registry: "mirror.test" }));
  expect(await imagesOf(alone)).toEqual([
    { image: "rancher/rancher:v2.15.0", mirror: "mirror.test/rancher/rancher:v2.15.0" },
  ]);
});

test("paths start at the lab file, and a value called path stays as it is", () => {
  const { charts, manifests } = planOf(
    on({
      charts: [{ name: "a", path: "c", valuesFile: "v.yaml", values: { path: "/x/../y", key: { file: "k" } } }],
      manifests: ["m"],
    }),
  ).addons;
  expect([charts[0], manifests]).toMatchObject([
    {
      source: { path: resolve("/labs/c") },
      valuesFile: resolve("/labs/v.yaml"),
      values: { path: "/x/../y", key: { file: resolve("/labs/k") } },
    },
    [resolve("/labs/m")],
  ]);
});

test("a lab without add-ons has the plan that it always had", () => {
  expect(planOf(on({ rancher: false, charts: [], manifests: [] }))).toEqual(planOf(on()));
  expect(planOf(on())).not.toHaveProperty("addons");
});

test("dropping a chart or the container is a loss to confirm", () => {
  const before = planOf({ ...chart(), nodes: SPARE, rancher: { install: "docker" } });
  expect(lossesBetween(before, planOf(on({ nodes: SPARE })))).toEqual([
    "uninstalls the chart a",
    "removes Rancher from demo-2",
  ]);
});

test.for([
  [lab("none", undefined, { rancher: true }), "rancher", /install: docker/],
  [on({ rancher: { install: "docker" } }), "rancher.install", /roles: \[\]/],
  [on({ nodes: SPARE, docker: "none", rancher: { install: "docker" } }), "rancher.install", /needs Docker/],
  [on({ nodes: SPARE, rancher: { install: "docker", runsOn: "demo-1" } }), "rancher.runsOn", /demo-2/],
  [on({ nodes: SPARE, rancher: { install: "docker", values: {} } }), "rancher.values", /no chart/],
  [on({ rancher: { hostname: "192.0.2.11" } }), "rancher.hostname", /rancher\.192-0-2-11\.sslip\.io/],
  [on({ rancher: { password: "written out" } }), "rancher.password", /reference/],
  [
    on({ rancher: { values: { bootstrapPassword: { env: "A" } } } }),
    "rancher.values.bootstrapPassword",
    /rancher\.password/,
  ],
  [on({ rancher: { hostnmae: "a.test" } }), "rancher.hostnmae", /hostname/],
  [on({ rancher: true, charts: [{ name: "cert-manager", path: "c" }] }), "charts[0].name", /already has/],
  [chart({ version: undefined }), "charts[0].version", /another chart/],
  [chart({ version: "^1.0" }), "charts[0].version", /1\.2\.3/],
  [chart({ repository: undefined }), "charts[0]", /nowhere/],
  [chart({ repository: "https://me:pw@charts.test" }), "charts[0].repository", /without a login/],
  [chart({ path: "c" }), "charts[0].path", /one or the other/],
  [chart({ chart: "--untar" }), "charts[0].chart", /name of a chart/],
  [chart({ values: { db: { password: "written out" } } }), "charts[0].values.db.password", /valuesFile/],
  [chart({ values: { env: "production" } }), "charts[0].values", /read as a reference.*valuesFile/],
  [lab("none", undefined, { manifests: ["m"] }), "manifests", /cannot take/],
  [on({ register: {} }), "register", /No Rancher is named/],
  [on({ register: { url: "http://rancher.test", token: { env: "T" } } }), "register.url", /https/],
  [on({ register: { url: "https://rancher.test" } }), "register", /token or password/],
  [on({ register: { lab: "other", token: { env: "T" } } }), "register.token", /remove lab/],
  [on({ register: { lab: "demo" } }), "register.lab", /no Rancher/],
  [on({ register: { lab: "other" }, rancher: true }), "register", /runs Rancher/],
])("mistake %# is refused", ([args, path, pattern]) => expectOnly(problemsOf(args), path, pattern));
