// Real Helm, a chart repository on loopback, and a real RKE lab. Rancher and cert-manager are stand-ins.
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { AWKWARD_TEXTS } from "../support/awkward-texts.js";
import { lateWebhook } from "../support/late-webhook.js";
import { engineContents, expectExit, whileRunning } from "../support/local-lab.js";
import { makePulumiLab } from "../support/pulumi-lab.js";
import { CHARTS, serveCharts } from "../support/rancher/repository.js";
import { filesIn, watchArguments } from "../support/secret-search.js";

const RANCHER_GATES = [
  "dns.rancher-pods",
  "dns.rancher-workstation",
  "ingress.rancher",
  "ingress.rancher-url",
  "api.rancher-login",
];
const SECRET = `s3cr=t, "of" a {{ chart }} $(reboot) 81c4`;
const NO_IMAGE = "images.invalid/nothing:1";

let lab, repository, contentsBefore, commandLines;

const page = (changes) => ({ name: "page", repository: repository.url, version: "1.0.0", ...changes });
const own = {
  name: "own",
  namespace: "default",
  path: "own-chart",
  valuesFile: "own, too.yaml",
  values: { settings: { awkward: AWKWARD_TEXTS, secret: { env: "CHART_SECRET" } } },
};
const labFile = (changes) => ({
  name: "add",
  nodes: [{}, { roles: ["worker"] }],
  rancher: { repository: repository.url, certManager: { repository: repository.url } },
  charts: [page(), own],
  manifests: ["manifests"],
  ...changes,
});
const put = (name, text) => writeFileSync(join(lab.folder, name), text);
const kubectl = async (args, ...more) =>
  expectExit(await lab.labwright(["kubectl", "--", ...args.split(" "), ...more], { env: lab.pulumiEnv })).stdout;
const revisions = () =>
  kubectl(
    "get secrets -A -l owner=helm -o",
    'jsonpath={range .items[*]}{.metadata.name} {.metadata.labels.status}{"\\n"}{end}',
  );
const notPassed = (checks) =>
  Object.fromEntries(
    checks
      .filter(({ id, status }) => !["pass", "warn"].includes(status) && !id.startsWith("doctor."))
      .map(({ id, status }) => [id, status]),
  );

beforeAll(async () => {
  contentsBefore = await engineContents();
  repository = await serveCharts();
  lab = await makePulumiLab(labFile(), { CHART_SECRET: SECRET });
  cpSync(join(CHARTS, "page"), join(lab.folder, "own-chart"), { recursive: true });
  put("own, too.yaml", "settings: {fromFile: yes, secret: overridden}\n");
  mkdirSync(join(lab.folder, "manifests"));
  put("manifests/1-issuer.yaml", "apiVersion: cert-manager.io/v1\nkind: Issuer\nmetadata: {name: mine}\n");
  put(
    "manifests/2-notes.yml",
    "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: notes}\ndata: {text: first}\n---\n",
  );
  commandLines = watchArguments();
});

afterAll(async () => {
  commandLines?.stop();
  repository?.close();
  await lab.destroy();
  lab.remove();
});

describe("before any machine is made", () => {
  test.for([
    [
      "an unreachable repository",
      () => ({ charts: [page({ repository: "http://127.0.0.1:1" })] }),
      /Cannot get the chart page 1\.0\.0 from http:\/\/127\.0\.0\.1:1/,
    ],
    [
      "a version that is not there",
      () => ({ charts: [page({ version: "9.9.9" })] }),
      /Correct the chart or version of page/,
    ],
    ["a missing manifest", () => ({ manifests: ["nowhere.yaml"] }), /Cannot read .*nowhere\.yaml/],
    [
      "a broken manifest",
      () => (put("bad.yaml", "kind: A\napiVersion: v1\n---\nkind: B\n"), { manifests: ["bad.yaml"] }),
      /bad\.yaml:4.*no apiVersion/,
    ],
  ])("%s is named", async ([, changes, pattern]) => {
    lab.write(labFile(changes()));
    expect((await lab.up()).all).toMatch(pattern);
    expect(await engineContents()).toEqual(contentsBefore);
  });
});

describe("a chart that fails", () => {
  test("is named with its pod, and leaves the cluster usable", async () => {
    lab.write(labFile({ charts: [page({ values: { image: NO_IMAGE }, timeout: 10 }), own] }));
    const { all, exitCode } = await lab.up();
    expect(exitCode).not.toBe(0);
    expect(all).toMatch(/The chart page failed[^]*Not ready in page: page-\S+ \((ErrImagePull|ImagePullBackOff)/);
    expect(await revisions()).toMatch(/cert-manager\.v1 deployed[^]*page\.v1 failed/);
    expect(notPassed(expectExit(await lab.verb("check")).json.checks)).toEqual({});
  });

  test("and one whose Helm is killed, are carried on by the next up, which repeats nothing", async () => {
    lab.write(labFile({ charts: [page({ values: { image: NO_IMAGE, settings: { again: 1 } } }), own] }));
    const up = lab.spawnLabwright(["up"], { env: { ...lab.pulumiEnv, ...lab.secrets } });
    await whileRunning(up, async () => (await revisions()).includes("pending-upgrade"));
    // The provider would give Helm time to tidy up.
    process.kill(helmUnder(up.pid), "SIGKILL");
    expectExit(await up, 5);
    expect(await revisions()).toContain("page.v2 pending-upgrade");

    lab.write(labFile());
    expectExit(await lab.up());
    const latest = (await revisions()).split("\n").filter((line) => line.endsWith("deployed"));
    expect(latest.map((line) => /v1\.(.*) /.exec(line)[1]).sort()).toEqual([
      "cert-manager.v1",
      "own.v1",
      "page.v2",
      "rancher.v1",
    ]);
  });
});

describe("the lab", () => {
  test("has passed Rancher's gates, and says where Rancher is", async () => {
    const { gates, urls } = await lab.outputs();
    expect(notPassed(gates)).toEqual({});
    expect(gates.slice(-RANCHER_GATES.length).map(({ id }) => id)).toEqual(RANCHER_GATES);
    expect(urls.rancher).toBe(urls.https.replace("127.0.0.1", "rancher.add.localhost"));
  });

  test("has each chart's values as they were written, over those of its file", async () => {
    const settings = JSON.parse(
      Buffer.from(await kubectl("get configmap own -o jsonpath={.binaryData.settings}"), "base64"),
    );
    expect(settings).toEqual({ awkward: AWKWARD_TEXTS, fromFile: true, secret: SECRET });
  });

  test("has fetched each chart once", () => {
    expect(repository.requests.filter((path) => path.endsWith(".tgz")).sort()).toEqual([
      "/cert-manager-v1.17.4.tgz",
      "/page-1.0.0.tgz",
      "/rancher-2.11.3.tgz",
    ]);
  });

  test("keeps a student's edit, and runs no Helm, until a file changes", async () => {
    const before = await revisions();
    const notes = () => kubectl("get configmap notes -o jsonpath={.data.text}");
    await kubectl('patch configmap notes -p {"data":{"text":"edited"}}');
    expect(expectExit(await lab.verb("up")).json.checks.map(({ id }) => id)).toEqual(
      expect.arrayContaining(RANCHER_GATES),
    );
    expect([await revisions(), await notes()]).toEqual([before, "edited"]);

    put("manifests/2-notes.yml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: notes}\ndata: {text: second}\n");
    put("own, too.yaml", "settings: {fromFile: no}\n");
    expectExit(await lab.up());
    expect(await notes()).toBe("second");
    expect(await revisions()).toContain("own.v2 deployed");
  });

  test("waits with a chart, and with a manifest, for a webhook that does not answer yet", async () => {
    const rule = { apiGroups: [""], resources: ["configmaps"] };
    const block = (name) =>
      lateWebhook(kubectl, lab.folder, name, rule, {
        matchConditions: [{ name, expression: `request.name == "${name}"` }],
      });
    const [admitChart, admitManifest] = [await block("own"), await block("notes")];
    put("own, too.yaml", "settings: {fromFile: late}\n");
    put("manifests/2-notes.yml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: notes}\ndata: {text: late}\n");
    await Promise.all([lab.up().then(expectExit), admitChart().finally(admitManifest)]);
    expect(atob(await kubectl("get configmap own -o jsonpath={.binaryData.settings}"))).toContain('"fromFile":"late"');
    expect(await kubectl("get configmap notes -o jsonpath={.data.text}")).toBe("late");
  });
});

describe("Rancher's gates", () => {
  test("fail for a backend that is down, and the fix works", async () => {
    await kubectl("-n cattle-system scale deployment rancher --replicas 0");
    await kubectl("-n cattle-system wait --for=delete pod -l app=rancher");
    const { checks, causes } = expectExit(await lab.verb("check"), 6).json;
    expect(notPassed(checks)).toEqual({
      "ingress.rancher": "fail",
      "ingress.rancher-url": "blocked",
      "api.rancher-login": "blocked",
    });
    expect(causes).toMatchObject([{ id: "rancher.down" }]);
    await kubectl(/labwright kubectl -- ([^`]+)/.exec(causes[0].fix)[1]);
    expectExit(await lab.verb("check", "--timeout", "60"));
  });

  test("fail for a name that pods cannot resolve, though this machine can", async () => {
    const corefile = await kubectl("-n kube-system get configmap coredns -o jsonpath={.data.Corefile}");
    const serve = async (Corefile) => {
      await kubectl("-n kube-system patch configmap coredns -p", JSON.stringify({ data: { Corefile } }));
      await kubectl("-n kube-system delete pods -l k8s-app=kube-dns --grace-period 1");
      await kubectl("-n kube-system rollout status deployment coredns");
    };
    await serve(`${corefile}\nlocalhost:53 {\n  template ANY ANY {\n    rcode NXDOMAIN\n  }\n}\n`);
    const { checks, causes } = expectExit(await lab.verb("doctor"), 6).json;
    await serve(corefile);
    expect(notPassed(checks)).toEqual({ "dns.rancher-pods": "fail" });
    expect(causes).toMatchObject([
      { id: "rancher.name-unresolved", fix: expect.stringContaining("rancher.add.localhost") },
    ]);
  });

  test("log in the newer way where the older is turned off, and fail once the password has been changed", async () => {
    const change = async (variable) => {
      await kubectl("-n cattle-system set env deployment rancher", variable);
      await kubectl("-n cattle-system rollout status deployment rancher");
    };
    await change("CATTLE_FEATURES=v3-public=false");
    expectExit(await lab.verb("check", "--timeout", "30"));
    await change("CATTLE_BOOTSTRAP_PASSWORD=changed in the browser");
    const { checks, causes } = expectExit(await lab.verb("check", "--timeout", "15"), 6).json;
    expect([notPassed(checks), causes]).toMatchObject([
      { "api.rancher-login": "fail" },
      [{ id: "rancher.login-refused" }],
    ]);
  });
});

test("Rancher's password and a chart's secret are in no output, argument or file, and `logins` shows the first", async () => {
  const texts = [...lab.printed, ...commandLines.stop(), ...filesIn(lab.home, lab.backend).map(([, text]) => text)];
  const { logins } = expectExit(await lab.verb("logins")).json;
  const password = atob(
    await kubectl("-n cattle-system get secret bootstrap-secret -o jsonpath={.data.bootstrapPassword}"),
  );
  expect(logins).toEqual([{ user: "admin", password, admin: true }]);
  expect(texts.filter((text) => text.includes(password) || text.includes("$(reboot) 81c4"))).toEqual([]);
});

test("charts that leave the file are uninstalled, after a question, and someone else's are left alone", async () => {
  await kubectl("-n page label secrets -l owner=helm labwright.io/digest-");
  lab.write(labFile({ rancher: false }));
  expect(expectExit(await lab.verb("up"), 2).all).toContain("uninstalls the chart rancher");
  expect(expectExit(await lab.verb("up", "--yes"), 2).json.error.code).toBe("chart.foreign");
  lab.write({ name: "add", nodes: labFile().nodes });
  expectExit(await lab.verb("up", "--yes"));
  expect((await revisions()).match(/(?<=release\.v1\.)[\w-]+/g)).toEqual(["page", "page"]);
});

test("destroy does not wait for Helm, and leaves nothing", async () => {
  lab.write(labFile({ rancher: false, charts: [own], manifests: [] }));
  expectExit(await lab.up());
  expect(expectExit(await lab.destroy()).all).not.toContain("Uninstall the chart");
  expect(await engineContents()).toEqual(contentsBefore);
});

/** The one Helm among the descendants of a process that this test has started. */
function helmUnder(root) {
  const rows = execaSync("ps", ["-eo", "pid=,ppid=,comm="], { lines: true }).stdout.map((line) =>
    line.trim().split(/\s+/),
  );
  const isUnder = (pid) => pid === String(root) || rows.some(([own, parent]) => own === pid && isUnder(parent));
  return Number(rows.find(([pid, , name]) => name === "helm" && isUnder(pid))[0]);
}
