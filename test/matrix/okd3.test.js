// One OKD 3.11 lab, from its first mistakes to `pulumi destroy`. Ansible and Kubernetes are real, the playbooks are not.
import { compare } from "bcryptjs";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { renderInventory } from "../../dist/engine/distros/okd3/inventory.js";
import { INVENTORY } from "../../dist/engine/distros/okd3/paths.js";
import { Verbatim } from "../../dist/engine/distros/okd3/variables.js";
import { PROBE_IMAGE } from "../../dist/engine/targets/local/images/settings.js";
import { distroContract } from "../contract/distro.js";
import { AWKWARD_TEXTS } from "../support/awkward-texts.js";
import { expectExit } from "../support/local-lab.js";
import { startOkd3Hosts } from "../support/okd3/hosts.js";
import { makePulumiLab } from "../support/pulumi-lab.js";
import { filesIn, keyDetector, watchArguments } from "../support/secret-search.js";

const PASSWORD = `pä$$ {{ w }} "o'rd": #$(reboot) 5e1f77`;
const PHASES = {
  "prerequisites.yml": "Prerequisites",
  "openshift-checks/pre-install.yml": "Health Check",
  "openshift-node/bootstrap.yml": "Node Bootstrap Preparation",
  "openshift-etcd/config.yml": "etcd Install",
  "openshift-master/config.yml": "Master Install",
  "openshift-master/additional_config.yml": "Master Additional Install",
  "openshift-node/join.yml": "Node Join",
  "openshift-hosted/config.yml": "Hosted Install",
  "openshift-web-console/config.yml": "Web Console Install",
  "openshift-console/config.yml": "Console Install",
};
const PLAYBOOKS = Object.keys(PHASES);
const MASTER_INSTALL = PLAYBOOKS.indexOf("openshift-master/config.yml");

let site, lab, commandLines;
const env = { ADA_PASSWORD: PASSWORD };
const users = [{ name: "ada", admin: true, password: { env: "ADA_PASSWORD" } }, { name: "developer" }];

function labFile({ count = 3, ...cluster } = {}) {
  const { sources, ...settings } = site.settings;
  return {
    name: "okd",
    target: site.target,
    nodes: site.nodes.slice(0, count),
    cluster: {
      kind: "okd3",
      users,
      appsDomain: "apps.lab.test",
      minimum: { cpus: 1, memory: "2GiB" },
      ...cluster,
      sources: { ...sources, ...cluster.sources },
    },
    gates: { image: PROBE_IMAGE, timeout: 120 },
    ...settings,
  };
}

/** The result of `work`, with the playbooks that it started. */
async function withPlaybooks(work) {
  const before = (await site.journal()).length;
  return Object.assign(await work(), { playbooks: (await site.journal()).slice(before) });
}

const oc = (command) => site.on("okd-1", `KUBECONFIG=/etc/origin/master/admin.kubeconfig oc ${command}`);
const htpasswd = async () =>
  Object.fromEntries(
    (await site.on("okd-1", "cat /etc/origin/master/htpasswd")).split("\n").map((line) => line.split(":")),
  );

async function expectUninstalled(node) {
  const left =
    "ls -d /etc/origin/node /var/lib/etcd/member /var/lib/labwright/okd3* 2>/dev/null || true; ! grep okd3 /home/lab/.ssh/authorized_keys";
  expect(await site.on(node, left), node).toBe("");
}

const THEIR_DATA = "/var/lib/kubelet/theirs";
/** As if `kubeadm join` had run there. */
const giveAway = (node) =>
  site.on(
    node,
    `systemctl disable --now origin-node; mkdir -p /etc/kubernetes
    echo theirs | tee /etc/kubernetes/kubelet.conf ${THEIR_DATA}`,
  );

beforeAll(async () => {
  site = await startOkd3Hosts({ count: 4 });
  lab = await makePulumiLab(labFile(), env);
  commandLines = watchArguments();
});

afterAll(async () => {
  commandLines?.stop();
  lab?.remove();
  await site?.close();
});

describe("before any playbook", () => {
  test("a dead source is named, with the nodes that tried it and the key that moves it", async () => {
    lab.write(labFile({ sources: { origin: `${site.settings.sources.origin}-gone` } }));
    expect((await lab.up()).all).toContain("cluster.sources.origin");
    const { json } = expectExit(await lab.verb("up"), 4);
    expect(json.causes).toMatchObject([
      {
        id: "sources.unreachable",
        nodes: ["okd-1", "okd-2", "okd-3"],
        fix: expect.stringContaining("cluster.sources.origin"),
      },
    ]);
  });

  test("an image that cannot be pulled is named", async () => {
    lab.write(labFile({ settings: { openshift_image_tag: "v3.11.9" } }));
    const { json } = expectExit(await lab.verb("up"), 4);
    expect(json.causes).toMatchObject([
      { id: "sources.unreachable", summary: expect.stringContaining("origin-pod:v3.11.9") },
    ]);
  });

  test("playbooks with another digest are not used", async () => {
    lab.write(labFile({ sources: { playbooksDigest: "0".repeat(64) } }));
    expect(expectExit(await lab.verb("up"), 3).json.error).toMatchObject({
      code: "download.checksum",
      message: expect.stringContaining(site.settings.sources.playbooksDigest),
    });
  });

  test("a misspelt variable is refused", async () => {
    lab.write(labFile({ settings: { openshift_web_consol_install: false } }));
    expect(expectExit(await lab.verb("up"), 2).json.error.code).toBe("okd3.unknown-variable");
    expect(await site.journal()).toEqual([]);
    lab.write(labFile());
  });

  test("a NIC that NetworkManager has let go is found, and the baseline hands it back", async () => {
    await site.on("okd-3", "nmcli device set eth0 managed no");
    expect(expectExit(await lab.verb("preflight"), 4).json.causes).toMatchObject([
      { id: "names.network-manager", nodes: ["okd-3"] },
    ]);
    expectExit(await lab.verb("repair", "--yes"));
    expectExit(await lab.verb("preflight"));
  });
});

describe("a failure resumes at its phase", () => {
  const failsIn = async (playbook) => {
    await site.failAt(playbook);
    const { all, playbooks } = await withPlaybooks(lab.up);
    expect(all).toContain(`${PHASES[playbook]} failed on okd-`);
    const index = PLAYBOOKS.indexOf(playbook);
    expect(playbooks).toEqual(PLAYBOOKS.slice(Math.max(index - 1, 0), index + 1));
  };

  test.for(PLAYBOOKS.slice(0, MASTER_INSTALL + 1))("%s", failsIn);

  test("case D ends Master Install with the idle controllers, and not with labels or the nodes yet to join", async () => {
    await Promise.all([site.failAt(), site.idleControllers(true)]);
    onTestFinished(() => site.idleControllers(false));
    const { json, playbooks } = expectExit(await withPlaybooks(() => lab.verb("up")), 5);
    expect(playbooks).toEqual([PLAYBOOKS[MASTER_INSTALL]]);
    expect(json.error.code).toBe("install.hopeless");
    expect(json.causes).toMatchObject([{ id: "controllers.not-working", nodes: ["okd-1"] }]);
    expect(json.causes[0].evidence[0]).toMatch(/openshift-node\/sync .* no observedGeneration and a blank image/);
    expect(expectExit(await lab.verb("doctor"), 6).json.causes).toMatchObject([{ id: "controllers.not-working" }]);
  });

  test.for(PLAYBOOKS.slice(MASTER_INSTALL + 1))("%s", failsIn);

  test("the doctor says that the install has not finished", async () => {
    expect(expectExit(await lab.verb("doctor"), 6).json.causes).toMatchObject([{ id: "cluster.unfinished" }]);
  });

  test("`pulumi up` then runs only the last, and passes the gates", async () => {
    await site.failAt();
    expect(expectExit(await withPlaybooks(lab.up)).playbooks).toEqual(PLAYBOOKS.slice(-1));
    const { gates, urls } = await lab.outputs();
    expect(gates.find(({ id }) => id === "ingress.response")).toMatchObject({
      status: "pass",
      summary: expect.stringContaining("Route"),
    });
    expect(urls).toMatchObject({
      api: `https://${site.nodes[0].address}:8443`,
      console: expect.stringContaining("/console/"),
    });
  });
});

distroContract("okd3", () => lab);

test("the gates and the doctor have asked for nothing that Kubernetes 1.11 lacks", async () => {
  const paths = await site.auditedPaths("labwright");
  expect(paths).toContainEqual(expect.stringContaining("/routes"));
  const whole = ["apps", "batch", "rbac.authorization.k8s.io", "apiregistration.k8s.io", "route.openshift.io"];
  const served = [
    (path) => /^\/(healthz|version|api\/v1\/)/.test(path),
    (path) => whole.some((group) => path.startsWith(`/apis/${group}/v1/`)) && !path.includes("/cronjobs"),
    (path) => /\/v1\/(namespaces\/[^/]+\/)?(networkpolicies|storageclasses)\b/.test(path),
  ];
  expect(paths.filter((path) => !served.some((fits) => fits(path)))).toEqual([]);
});

test("ansible-inventory reads the groups that the playbooks need", async () => {
  const groups = JSON.parse(await site.on("okd-1", `ansible-inventory -i ${INVENTORY} --list`));
  const [master, infra, compute] = ["okd-1", "okd-2", "okd-3"].map((name) => `${name}.lab.test`);
  expect(groups).toMatchObject({
    OSEv3: { children: ["etcd", "masters", "nodes"] },
    masters: { hosts: [master] },
    etcd: { hosts: [master] },
    nodes: { hosts: [master, infra, compute] },
  });
  expect(groups._meta.hostvars[infra]).toMatchObject({
    openshift_node_group_name: "node-config-infra",
    openshift_release: "3.11",
    openshift_master_identity_providers: [{ kind: "HTPasswdPasswordIdentityProvider" }],
  });
});

test("Ansible takes no secret for a template, a number or a flag", async () => {
  const master = { hostname: "here", internalAddress: "127.0.0.1", port: 22, user: "root", roles: ["controlplane"] };
  const variables = { ansible_connection: "local", texts: AWKWARD_TEXTS.map((text) => new Verbatim(text)) };
  const show = `printf %s "$1" >/tmp/awkward.yaml
    ansible -i /tmp/awkward.yaml here -m debug -a "msg={{ texts | map('b64encode') | join(',') }}"`;
  const encoded = AWKWARD_TEXTS.map((text) => Buffer.from(text).toString("base64")).join();
  expect(await site.on("okd-1", show, renderInventory([master], [], variables))).toContain(`"${encoded}"`);
});

test("kubectl works through the bastion", async () => {
  const { stdout } = expectExit(
    await lab.labwright(["kubectl", "--", "get", "nodes", "-o", "name"], { env: lab.pulumiEnv }),
  );
  expect(stdout).toContain("node/okd-2.lab.test");
});

test("the users have their passwords, and only the admin administers", async () => {
  const { logins } = expectExit(await lab.labwright(["logins", "--json"], { env: { ...lab.pulumiEnv, ...env } })).json;
  expect(logins).toEqual([
    { user: "ada", password: PASSWORD, admin: true },
    { user: "developer", password: expect.stringMatching(/^\w{20}$/), admin: false },
  ]);
  const hashes = await htpasswd();
  for (const { user, password } of logins)
    expect([hashes[user].slice(0, 4), await compare(password, hashes[user])]).toEqual(["$2y$", true]);
  expect(await oc("auth can-i delete nodes --as ada")).toBe("yes");
  expect(await oc("auth can-i delete nodes --as developer || true")).toBe("no");
});

test("a new password and a removed user take no playbook, and a user added by hand stays", async () => {
  await site.on("okd-1", "echo student:x >>/etc/origin/master/htpasswd");
  env.ADA_PASSWORD = `${PASSWORD}2`;
  lab.write(labFile({ users: users.slice(0, 1) }));
  expect(expectExit(await withPlaybooks(() => lab.verb("up"))).playbooks).toEqual([]);
  const hashes = await htpasswd();
  expect(Object.keys(hashes)).toEqual(["ada", "student"]);
  expect(await compare(env.ADA_PASSWORD, hashes.ada)).toBe(true);
});

test("a lost infra label and a stopped kubelet are each named, and `repair` starts the kubelet", async () => {
  await oc("label node okd-2.lab.test node-role.kubernetes.io/infra-");
  await site.on("okd-3", "systemctl stop origin-node");
  expect(expectExit(await lab.verb("doctor"), 6).json.causes).toMatchObject([
    { id: "kubelet.stopped", nodes: ["okd-3"] },
    { id: "ingress.no-infra-node", nodes: ["okd-2"] },
  ]);
  await oc("label node okd-2.lab.test node-role.kubernetes.io/infra=true");
  expectExit(await lab.verb("repair", "--yes"));
  expectExit(await lab.verb("check", "--timeout", "90"));
});

test("other roles are refused before anything changes", async () => {
  const file = labFile();
  file.nodes[2] = { ...file.nodes[2], roles: ["infra", "worker"] };
  lab.write(file);
  const { json, playbooks } = expectExit(await withPlaybooks(() => lab.verb("up")), 2);
  expect([json.error.code, playbooks]).toEqual(["lab.cannot-change", []]);
});

test("a fourth node joins by the scale-up playbook, which resumes too, and leaves again uninstalled", async () => {
  const scaleUp = "openshift-node/scaleup.yml";
  lab.write(labFile({ count: 4 }));
  await site.failAt(scaleUp);
  expect((await lab.up()).all).toContain("Node Scale-up failed");
  await site.failAt();
  const { playbooks } = expectExit(await withPlaybooks(lab.up));
  expect(playbooks[0]).toBe(scaleUp);
  expect(playbooks).not.toContain(PLAYBOOKS[MASTER_INSTALL]);
  expect((await lab.outputs()).gates.find(({ id }) => id === "nodes.ready").summary).toMatch(/^4 nodes/);

  lab.write(labFile());
  expect(expectExit(await withPlaybooks(lab.up)).playbooks).toEqual(["adhoc/uninstall.yml"]);
  expect(await oc("get nodes -o name")).not.toContain("okd-4");
  await expectUninstalled("okd-4");
});

test("a node that has been given another cluster leaves without the uninstall", async () => {
  lab.write(labFile({ count: 4 }));
  expectExit(await lab.up());
  await giveAway("okd-4");
  lab.write(labFile());
  const { playbooks, all } = expectExit(await withPlaybooks(lab.up));
  expect(playbooks).toEqual([]);
  expect(all).toContain("okd-4 holds a cluster that is not this lab's");
  expect(await site.on("okd-4", `cat ${THEIR_DATA}`)).toBe("theirs");
});

test("no password or key is in an argument, the output, a log or the state", async () => {
  const holdsKey = keyDetector((await lab.outputs()).kubeconfig);
  const leaks = (text) => text.includes(PASSWORD.slice(-6)) || holdsKey(text);
  const files = filesIn(lab.backend, lab.home).filter(([path]) => !path.endsWith("kubeconfig"));
  expect(files.map(([path]) => path).join()).toContain("ansible.log");
  expect(files.filter(([, text]) => leaks(text)).map(([path]) => path)).toEqual([]);
  expect([...lab.printed, ...commandLines.stop()].filter(leaks)).toEqual([]);
});

test("`pulumi destroy` uninstalls the nodes that are still ours, and takes the master's key back", async () => {
  await giveAway("okd-3");
  expect(expectExit(await withPlaybooks(lab.destroy)).playbooks).toEqual(["adhoc/uninstall.yml"]);
  expect(await site.on("okd-3", `cat ${THEIR_DATA}`)).toBe("theirs");
  for (const name of ["okd-1", "okd-2"]) await expectUninstalled(name);
});
