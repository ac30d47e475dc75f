// One compact OKD lab, from its first mistakes to `pulumi destroy`. Kubernetes and etcd are real, the installer is not.
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { PROBE_IMAGE } from "../../dist/engine/targets/local/images/settings.js";
import { distroContract } from "../contract/distro.js";
import { expectExit } from "../support/local-lab.js";
import { startOkdLab } from "../support/okd/lab.js";
import { makePulumiLab } from "../support/pulumi-lab.js";
import { filesIn, keyDetector, watchArguments } from "../support/secret-search.js";

const NODES = ["okd-1", "okd-2", "okd-3"];
const AUTH = Buffer.from(`ada:pä$$ "w'rd" {{x}} 91c3e4`).toString("base64");
const PULL_SECRET = JSON.stringify({ auths: { "registry.example.test": { auth: AUTH, email: `"a'\n#: ü` } } }, null, 2);
const STATUS_PATCH = ["--subresource=status", "--type=merge", "--patch"];

let site, lab, inventory, commandLines, uuids;

function labFile(cluster, rest) {
  const { api: apiVip, ingress: ingressVip } = site.vips;
  return {
    ...site.args,
    size: { cpus: 4 },
    cluster: {
      kind: "okd",
      version: site.version,
      apiVip,
      ingressVip,
      releaseUrl: site.releaseUrl,
      pullSecret: { env: "PULL_SECRET" },
      minimum: { cpus: 4 },
      ...cluster,
    },
    gates: { image: PROBE_IMAGE, timeout: 180 },
    ...rest,
  };
}

const vms = async () => (await Promise.all(NODES.map(site.vcenter.vms))).flat();
const causesOf = async (verb, exitCode) => expectExit(await lab.verb(verb), exitCode).json.causes;
const expectNoMachine = async () =>
  expect((await site.vcenter.state()).vms.filter(({ name }) => /^(okd-|iso-)/.test(name))).toEqual([]);
const recovers = async () => expectExit(await lab.verb("check", "--timeout", "3m"));

/** Kills `up` once it has said this. */
async function killUpAt(words) {
  const running = lab.spawnLabwright(["up"], { env: { ...lab.pulumiEnv, PULL_SECRET } });
  let said = "";
  running.all.on("data", (chunk) => (said += chunk));
  await vi
    .waitFor(() => expect(said).toMatch(words), { timeout: 180_000, interval: 250 })
    .finally(() => running.killGroup());
  await running;
}

beforeAll(async () => {
  site = await startOkdLab();
  ({ inventory } = await site.vcenter.state());
  lab = await makePulumiLab(labFile(), { PULL_SECRET });
  commandLines = watchArguments();
});

afterAll(async () => {
  commandLines?.stop();
  lab?.remove();
  await site?.stop();
});

describe("before any machine", () => {
  test("missing records stop `up`, which prints them", async () => {
    await site.setRecords({ "api.okd.lab.test": site.vips.ingress });
    expect((await lab.up()).all).toContain("api.okd.lab.test. IN A");
    const [cause, ...others] = await causesOf("preflight", 4);
    expect([cause.id, others]).toEqual(["records.missing", []]);
    expect(cause.fix).toContain(`api.okd.lab.test. IN A ${site.vips.api}`);
    expect(cause.fix).toContain(`*.apps.okd.lab.test. IN A ${site.vips.ingress}`);
    await expectNoMachine();
  });

  test("preflight finds a wildcard above them, and a VIP that is in use", async () => {
    const { gateway } = site.args.network;
    const taken = await site.net.startGuest({ name: "squatter", address: site.vips.api });
    await site.setRecords({
      "*.okd.lab.test": gateway,
      "api.okd.lab.test": site.vips.api,
      "*.apps.okd.lab.test": site.vips.ingress,
    });
    expect(await causesOf("preflight", 4)).toMatchObject([
      { id: "records.wildcard" },
      { id: "records.vip-taken", summary: expect.stringContaining(site.vips.api) },
    ]);
    await Promise.all([site.net.remove(taken), site.setRecords()]);
    expectExit(await lab.verb("preflight"));
  });
});

describe("a failure resumes at its phase", () => {
  test("the build, on a helper VM that does not outlast it", async () => {
    await site.failBuilds("the release image cannot be read");
    expect((await lab.up()).all).toContain("could not build the ISO");
    const { error } = expectExit(await lab.verb("up"), 5).json;
    expect(error).toMatchObject({
      code: "okd.build-failed",
      message: expect.stringContaining("the release image cannot be read"),
    });
    await expectNoMachine();
    await site.failBuilds();
  });

  test("the upload of an ISO built on this machine, of which nothing is kept", async () => {
    const env = { ...lab.pulumiEnv, PULL_SECRET, PATH: `${site.toolsPath}:${lab.pulumiEnv.PATH}` };
    const before = await site.countBuilds();
    await site.vcenter.control("inject", { method: "upload", kind: "refuse" });
    expectExit(await lab.labwright(["up"], { env }), 3);
    expect(await site.countBuilds()).toEqual({ ...before, workstation: 1 });
    await expectNoMachine();
    expect((await site.vcenter.state()).files.filter((file) => file.endsWith(".iso"))).toEqual([]);
  });

  test("making the VMs, after which the ISO is never built again", async () => {
    await site.vcenter.control("inject", { method: "CreateVM_Task", kind: "fail" });
    site.holdInstall("validation");
    expectExit(await lab.verb("up"), 3);
    expect(await vms()).toHaveLength(2);
    await site.failBuilds("it was built again");
  });

  test("a host's validation, which is named at once", async () => {
    expect(await causesOf("up", 5)).toMatchObject([
      { id: "agent.validation", nodes: ["okd-2"], fix: expect.stringContaining("disk.EnableUUID") },
    ]);
    const made = await vms();
    expect(made).toMatchObject(
      NODES.map(() => ({ firmware: "efi", diskUuid: true, linked: false, diskGiB: 120, iso: expect.any(String) })),
    );
    expect(made.map(({ adapters }) => adapters[0].mac)).toEqual(
      ["0b", "0c", "0d"].map((last) => `00:50:56:1d:32:${last}`),
    );
    uuids = made.map(({ uuid }) => uuid);
  });

  test("a kill during the bootstrap", async () => {
    site.holdInstall("bootstrap");
    await killUpAt(/bootstrap the control plane/);
    expect((await vms()).map(({ uuid }) => uuid)).toEqual(uuids);
  });

  test("a host that waits for a person", async () => {
    site.holdInstall("host-error");
    expect(await causesOf("up", 5)).toMatchObject([{ id: "agent.host-failed", nodes: ["okd-2"] }]);
  });

  test("a kill while the operators work, after which the doctor finds only that", async () => {
    site.holdInstall("operators");
    await killUpAt(/Let the operators complete/);
    // The first node is the last to reboot and join.
    await vi.waitFor(async () => expect(await causesOf("doctor", 6)).toMatchObject([{ id: "cluster.unfinished" }]), {
      timeout: 90_000,
      interval: 3000,
    });
  });

  test("`up` then ends on the same VMs with every gate passed, and the ISO is gone", async () => {
    site.holdInstall();
    const { checks, urls } = expectExit(await lab.verb("up")).json;
    expect(checks.filter(({ status }) => status !== "pass")).toEqual([]);
    expect(checks.map(({ id }) => id)).toEqual(
      expect.arrayContaining([
        "etcd.revisions",
        "api.vip",
        "api.operators",
        "api.version",
        "dns.records",
        "ingress.controller",
      ]),
    );
    expect(urls.console).toBe("https://console-openshift-console.apps.okd.lab.test");
    expect((await vms()).map(({ uuid, iso }) => [uuid, iso])).toEqual(uuids.map((uuid) => [uuid, undefined]));
    expect((await site.vcenter.state()).files).toEqual([]);
  });
});

distroContract("okd", () => lab);

test("settings that would change the ISO replace no VM, and other addresses are refused", async () => {
  lab.write(labFile({ settings: { installConfig: { capabilities: { baselineCapabilitySet: "vCurrent" } } } }));
  expect(expectExit(await lab.up()).all).toContain("The nodes keep theirs");
  lab.write(labFile({}, { network: { ...site.args.network, firstAddress: "172.29.50.21" } }));
  expect((await lab.up()).all).toContain("cannot change the names or addresses of its nodes");
  expect((await vms()).map(({ uuid, power }) => [uuid, power])).toEqual(uuids.map((uuid) => [uuid, "poweredOn"]));
  lab.write(labFile());
});

describe("the gates and the doctor", () => {
  const failedGates = (json) => json.checks.filter(({ status }) => status === "fail");
  const setStatus = (operator, status) =>
    site.kubectl(["patch", "clusteroperator", operator, ...STATUS_PATCH, JSON.stringify({ status })]);

  test("a cluster with no operators fails", async () => {
    const saved = JSON.parse(await site.kubectl(["get", "clusteroperators", "-o", "json"])).items;
    await site.kubectl(["delete", "clusteroperators", "--all"]);
    const { json } = expectExit(await lab.verb("check"), 6);
    expect(failedGates(json)).toMatchObject([{ id: "api.operators", summary: "The cluster has no operators" }]);
    const items = saved.map((item) => ({ ...item, metadata: { name: item.metadata.name } }));
    const input = JSON.stringify({ apiVersion: "v1", kind: "List", items });
    await site.kubectl(["create", "-f", "-"], { input });
    for (const { metadata, status } of saved) await setStatus(metadata.name, status);
    await recovers();
  });

  test("a degraded operator is named, with its own message", async () => {
    const { status } = JSON.parse(await site.kubectl(["get", "clusteroperator", "console", "-o", "json"]));
    const patch = (conditions) => setStatus("console", { conditions });
    await patch(
      status.conditions.map((one) =>
        one.type === "Degraded" ? { ...one, status: "True", message: "its route is not admitted" } : one,
      ),
    );
    expect(await causesOf("check", 6)).toMatchObject([
      {
        id: "operator.degraded",
        evidence: [expect.stringContaining("not admitted")],
        consequences: [{ id: "api.operators" }],
      },
    ]);
    await patch(status.conditions);
  });

  test("case B names the node whose etcd never started, and not the one with the crash loop", async () => {
    const undo = await site.stageCaseB();
    const { json } = expectExit(await lab.verb("check"), 6);
    expect(json.checks.find(({ id }) => id === "etcd.revisions")).toMatchObject({
      status: "fail",
      nodes: ["okd-2"],
      summary: expect.stringContaining("2 of 3"),
    });
    expect(json.causes).toMatchObject([{ id: "kubelet.static-pod-stuck", nodes: ["okd-2"] }]);
    expect(json.causes[0].consequences).toContainEqual(
      expect.objectContaining({ id: "pod.crash-loop", nodes: ["okd-1"] }),
    );
    expect(expectExit(await lab.verb("up"), 6).json.error.code).toBe("gate.hopeless");
    await undo();
    await recovers();
  });

  test("after a kubelet's certificate has expired, healthy status is stale, and `repair` approves only our node", async () => {
    await site.expireKubelet("okd-3");
    await site.requestCertificate("system:node:stranger");
    await vi.waitFor(
      async () => {
        const { json } = expectExit(await lab.verb("check"), 6);
        expect(failedGates(json)).toContainEqual(
          expect.objectContaining({ id: "api.operators", nodes: ["okd-3"], summary: expect.stringContaining("stale") }),
        );
        expect(json.causes).toMatchObject([{ id: "certificates.pending-requests", nodes: ["okd-3"] }]);
      },
      { timeout: 120_000, interval: 5000 },
    );
    expectExit(await lab.verb("repair", "--yes"));
    await recovers();
    const pending = JSON.parse(await site.kubectl(["get", "csr", "-o", "json"])).items.filter(
      ({ status }) => !status.conditions,
    );
    expect(pending).toHaveLength(1);
    expect(
      await site.on("okd-1", 'echo "$1" | base64 -d | openssl req -noout -subject', pending[0].spec.request),
    ).toContain("stranger");
  });
});

test("no secret is in an argument, the output, a log or the state", async () => {
  const { logins } = expectExit(await lab.labwright(["logins", "--json"], { env: lab.pulumiEnv })).json;
  expect(logins).toEqual([{ user: "kubeadmin", password: expect.stringMatching(/^\S{20,}$/), admin: true }]);
  const holdsKey = keyDetector((await lab.outputs()).kubeconfig);
  const leaks = (text) => text.includes(AUTH) || text.includes(logins[0].password) || holdsKey(text);
  const files = filesIn(lab.backend, lab.home).filter(([path]) => !path.endsWith("okd/kubeconfig"));
  expect(files.map(([path]) => path).join()).toContain("openshift-install.log");
  expect(files.filter(([, text]) => leaks(text)).map(([path]) => path)).toEqual([]);
  expect([...lab.printed, ...commandLines.stop()].filter(leaks)).toEqual([]);
});

test("`pulumi destroy` leaves vCenter as it was", async () => {
  expectExit(await lab.destroy());
  expect(await site.vcenter.state()).toMatchObject({ inventory, files: [] });
});
