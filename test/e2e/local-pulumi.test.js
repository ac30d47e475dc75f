// One real cluster, made by the real `pulumi up` on the project that `init --pulumi` writes. The tests run in order.
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { makeLab } from "../support/lab.js";
import { leftoversSince, snapshot } from "../support/leftovers.js";
import { engineContents, expectExit, nodeSettings, withGuests } from "../support/local-lab.js";
import { filesIn, keyDetector, watchArguments } from "../support/secret-search.js";

const NODES = ["real-1", "real-2", "real-3"];

let lab, before, contentsBefore, outputs, processArguments;
const printed = [];

const labwright = async (args, options) => keep(await lab.labwright(args, { env: lab.pulumiEnv, ...options }));
const pulumi = async (...args) => keep(await lab.pulumi([...args, "--non-interactive"]));
const keep = (result) => (printed.push(result.all), result);
const on = async (node, script) => expectExit(await labwright(["exec", node, "--", "sh", "-ec", script])).stdout;
const kubectl = async (...args) => expectExit(await labwright(["kubectl", "--", ...args])).stdout;
const rkeLog = () => readFileSync(join(lab.home, "labs", "real", "rke.log"), "utf8");

beforeAll(async () => {
  contentsBefore = await engineContents();
  before = snapshot();
  lab = await makeLab();
  expectExit(await lab.labwright(["init", "--pulumi", "--name", "real"]));
  lab.installPackage();
  expectExit(await pulumi("stack", "init", "dev"));
});

afterAll(async () => {
  await lab.pulumi(["destroy", "--yes", "--skip-preview", "--non-interactive"]);
  lab.remove();
});

describe("pulumi up", () => {
  test("a preview shows the lab and creates nothing", async () => {
    const { stdout } = expectExit(await pulumi("preview"));
    for (const node of NODES) expect(stdout).toMatch(new RegExp(`labwright:index:Machine \\S*${node}`));
    expect(await engineContents()).toEqual(contentsBefore);
    expect(existsSync(join(lab.folder, "lab.lock.json"))).toBe(false);
  });

  test("ends with every gate passed, having shown live status lines", async () => {
    const watch = watchArguments();
    const result = await pulumi("up", "--yes");
    processArguments = watch.stop();
    expect(expectExit(result).stdout).toMatch(/Install Kubernetes 1\.30\.3 with rke: \[/);

    outputs = JSON.parse(expectExit(await lab.pulumi(["stack", "output", "--json", "--show-secrets"])).stdout);
    expect(outputs.nodes.map((node) => node.name)).toEqual(NODES);
    expect(outputs.gates.filter((gate) => gate.status !== "pass")).toEqual([]);
    const areas = new Set(outputs.gates.map((gate) => gate.id.split(".")[0]));
    expect([...areas].sort()).toEqual("api dns etcd ingress metrics network nodes storage workload".split(" "));
    expect((await pulumi("stack", "output", "--json")).json.kubeconfig).toBe("[secret]");
    expect(readFileSync(join(lab.folder, "lab.lock.json"), "utf8")).toContain("v1.30.3-rancher1-1");
  });

  test("the kubeconfig and the URL work from the host", async () => {
    const ready = '{range .items[*]}{.metadata.name}={.status.conditions[?(@.type=="Ready")].status} {end}';
    expect(await kubectl("get", "nodes", "-o", `jsonpath=${ready}`)).toBe(
      NODES.map((node) => `${node}=True `).join(""),
    );
    expect(await (await fetch(outputs.urls.http)).text()).toContain("The lab real is up");
    const { path, kubeconfig } = expectExit(await lab.labwright(["kubeconfig", "--json"], { env: lab.pulumiEnv })).json;
    expect(kubeconfig).toBe(outputs.kubeconfig);
    expect(statSync(path).mode & 0o777).toBe(0o600);
  });
});

describe("the verbs find that lab", () => {
  test("check passes, and its probe cleans up after itself", async () => {
    const { json } = expectExit(await labwright(["check", "--json"]));
    expect(json).toMatchObject({ ok: true, checks: outputs.gates.map(({ id }) => ({ id, status: "pass" })) });
    const left = (kinds, ...place) => kubectl("get", kinds, ...place, "-l", "labwright.io/probe", "-o", "name");
    expect(await left("pods,services,ingresses,networkpolicies", "-n", "kube-system")).toBe("");
    // Kubernetes removes these in its own time.
    await expect.poll(() => left("namespaces,persistentvolumeclaims,pods", "-A"), { timeout: 60_000 }).toBe("");
  });

  test("the doctor finds nothing, on the lab and in its bundle", async () => {
    const { json } = expectExit(await labwright(["doctor", "--json"]));
    expect(json.checks.filter(({ status }) => !["pass", "warn"].includes(status))).toEqual([]);
    expectExit(await labwright(["bundle", "-o", "real.tar.gz"]));
    expect(expectExit(await labwright(["doctor", "--json", "--from", "real.tar.gz"])).json.causes).toEqual([]);
  });

  test("exec runs as root, keeps its arguments and returns the exit code", async () => {
    const args = ["two words", "$(id)", "it's", "--json", ""];
    const script = 'id -un; printf "[%s]" "$@"; cat; exit 7';
    const result = await labwright(["exec", "2", "--", "sh", "-c", script, "sh", ...args], { input: "<piped" });
    expect(expectExit(result, 7).stdout).toBe(`root\n${args.map((arg) => `[${arg}]`).join("")}<piped`);
    const { stdout } = expectExit(await labwright(["exec", "all", "--", "hostname"]));
    expect(stdout.split("\n").sort()).toEqual(NODES.map((node) => `${node}: ${node}`));
    expect(expectExit(await labwright(["exec", "reel-1", "--", "true"]), 2).stderr).toContain("Did you mean real-1?");
  });

  test("ssh is a shell of the lab user, who can use Docker", async () => {
    const input = 'echo "I am $(id -un) with $(docker ps -q -f name=^etcd$ | wc -l) etcd"; exit 5\n';
    expect(expectExit(await labwright(["ssh", "real-3"], { input }), 5).stdout).toContain("I am lab with 1 etcd");
  });

  test("up runs the same stack, and with nothing changed does not run rke", async () => {
    const log = rkeLog();
    expect(expectExit(await labwright(["up", "--json"])).json).toMatchObject({ ok: true, urls: outputs.urls });
    expect(rkeLog()).toBe(log);
    expect(existsSync(join(lab.home, "projects"))).toBe(false);
  });
});

describe("the nodes", () => {
  test("have the same firewall rules and the same held Docker", async () => {
    const [first, ...others] = Object.values(await nodeSettings(labwright));
    expect(first).toMatch(/^26\.1\.5\S* 26\.1\.5/);
    expect(first).toMatch(/docker-cli\ndocker\.io\n[^]*Status: active[^]*deny \(incoming\)/);
    expect(others).toEqual([first, first]);
  });

  test("let a port of the table through, and no other", async () => {
    const serve = (port) => `systemd-run --quiet --unit=serve-${port} python3 -m http.server ${port} --directory /etc`;
    const fetchFrom = (address, port) => `curl -sS -m 3 http://${address}:${port}/hostname`;
    const wait = (port) => `${fetchFrom("127.0.0.1", port)} --retry 20 --retry-delay 1 --retry-connrefused`;
    await on("real-1", [serve(31999), serve(8099), wait(31999), wait(8099)].join("; "));
    const { address } = outputs.nodes[0];
    expect(await on("real-2", fetchFrom(address, 31999))).toBe("real-1");
    const curlTimedOut = 28;
    expectExit(await labwright(["exec", "real-2", "--", "sh", "-c", fetchFrom(address, 8099)]), curlTimedOut);
    await on("real-1", "systemctl stop serve-31999 serve-8099");
  });

  test("cannot change the kernel that they share with this machine", async () => {
    // Each attempt would be harmless if it went through: the same value again, and a file that does not exist.
    const sameAgain = 'echo "$(cat /proc/sys/vm/swappiness)" 2>&1 >/proc/sys/vm/swappiness || true';
    expect(await on("real-1", `exec 2>&1; ${sameAgain}`)).toContain("Read-only file system");
    const swapoff = "import ctypes, errno; c = ctypes.CDLL(None, use_errno=True); c.swapoff(b'/none')";
    expect(await on("real-1", `python3 -c "${swapoff}; print(errno.errorcode[ctypes.get_errno()])"`)).toBe("EPERM");
  });
});

describe("each gate fails on its fault, and passes once the fault is gone", () => {
  const container = (node, name) => [
    () => on(node, `docker stop -t 2 ${name}`),
    () => on(node, `docker start ${name}`),
  ];
  const overlayRule = "INPUT -p udp --dport 8472 -j DROP";
  const gone = (namespace, selector, ...more) =>
    kubectl("-n", namespace, "delete", "pods", "-l", selector, "--now", "--ignore-not-found", ...more);
  const scaleDns = (replicas, ...names) =>
    kubectl("-n", "kube-system", "scale", "deployment", ...names, `--replicas=${replicas}`);
  const failures = ({ checks }) => checks.filter((check) => check.status === "fail");

  test.for([
    [
      "an etcd member stopped",
      "etcd.stopped",
      { id: "etcd.members", nodes: ["real-3"] },
      ...container("real-3", "etcd"),
    ],
    [
      "an API server stopped",
      "api.stopped",
      { id: "api.ready", nodes: ["real-1"] },
      ...container("real-1", "kube-apiserver"),
    ],
    [
      "a kubelet stopped",
      "kubelet.stopped",
      { id: "nodes.ready", nodes: ["real-2"] },
      ...container("real-2", "kubelet"),
    ],
    [
      "DNS removed",
      "dns.no-pods",
      { id: "dns.service", nodes: [], summary: expect.stringContaining("kube-dns") },
      async () => {
        await scaleDns(0, "coredns-autoscaler");
        await gone("kube-system", "k8s-app=coredns-autoscaler");
        await scaleDns(0, "coredns");
        await gone("kube-system", "k8s-app=kube-dns");
      },
      () => scaleDns(1, "coredns", "coredns-autoscaler"),
    ],
    [
      "ingress removed from one node",
      "ingress.not-scheduled",
      { id: "ingress.response", nodes: ["real-2"] },
      async () => {
        await kubectl("label", "node", "real-2", "node-role.kubernetes.io/worker-");
        await gone("ingress", "app=traefik", "--field-selector=spec.nodeName=real-2");
      },
      () => kubectl("label", "node", "real-2", "node-role.kubernetes.io/worker=true"),
    ],
  ])("%s", async ([, cause, expected, inject, undo]) => {
    await inject();
    const broken = await labwright(["check", "--json"]);
    await undo();
    expectExit(await labwright(["check", "--timeout", "3m"]));
    expect(failures(expectExit(broken, 6).json)).toContainEqual(expect.objectContaining(expected));
    expect(new Set(failures(broken.json).flatMap((check) => check.nodes)), broken.stdout).toEqual(
      new Set(expected.nodes),
    );
    expect(broken.json.causes[0], broken.stdout).toMatchObject({ id: cause, nodes: expected.nodes });
  });

  test("a gate that only fails ends `pulumi up` too, with the cause", async () => {
    expectExit(await labwright(["fault", "inject", "pods-not-forwarded"]));
    lab.write({ name: "real", gates: { timeout: "5s" } });
    const update = await pulumi("up", "--yes", "--skip-preview");
    lab.write({ name: "real" });
    expectExit(await labwright(["fault", "undo"]));
    expect(update.failed).toBe(true);
    expect(update.stdout).toMatch(/error: The gate network\.pods failed\. real-3[^]*\[network\.forward-rejected\]/);
  });

  test("8472/udp dropped on one node, which also fails `pulumi up`", async () => {
    await on("real-3", `iptables -I ${overlayRule}`);
    const broken = await labwright(["check", "--json"]);
    const update = await pulumi("up", "--yes", "--skip-preview");
    await on("real-3", `iptables -D ${overlayRule}`);

    const expected = { id: "network.pods", nodes: ["real-3"], fix: expect.stringContaining("8472/udp") };
    // These fail too when the API server that was asked must cross the overlay to reach metrics-server.
    const isByPlacement = ({ id }) => ["api.aggregated", "metrics.nodes"].includes(id);
    expect(failures(expectExit(broken, 6).json).filter((check) => !isByPlacement(check))).toMatchObject([expected]);
    expect(broken.json.causes, broken.stdout).toMatchObject([{ id: "network.overlay-blocked", nodes: ["real-3"] }]);
    expect(update.failed).toBe(true);
    expect(update.stdout).toMatch(/error: The wait for the gates was cut short[^]*Cause: real-3: 8472\/udp/);
    expectExit(await labwright(["check", "--timeout", "3m"]));
  });
});

describe("the end", () => {
  test("refresh sees a stopped machine, and up brings the node back", async () => {
    lab.write({ name: "real" });
    await withGuests("real", (guests) => guests["real-2"].stop({ t: 5 }));
    const states = async () => expectExit(await labwright(["status", "--json"])).json.nodes.map((node) => node.state);
    expect(await states()).toEqual(["running", "stopped", "running"]);
    expectExit(await pulumi("refresh", "--yes", "--skip-preview"));
    expect(expectExit(await pulumi("up", "--yes", "--skip-preview")).stdout).toMatch(/Machine \S*real-2 +updated/);
    expect(await states()).toEqual(["running", "running", "running"]);
  });

  test("no private key is in clear in the state, a log, the output or any process's arguments", async () => {
    const holdsKey = keyDetector(outputs.kubeconfig);
    const { stdout: inClear } = await lab.pulumi(["stack", "export", "--show-secrets"]);
    expect(holdsKey(inClear)).toBe(true);

    const files = filesIn(lab.backend, lab.home);
    expect(files.map(([path]) => path).join()).toMatch(/stacks.*dev\.json[^]*rke\.log/);
    expect(files.filter(([, text]) => holdsKey(text)).map(([path]) => path)).toEqual([
      join(lab.home, "labs", "real", "kubeconfig"),
    ]);
    expect(printed.filter(holdsKey)).toEqual([]);
    expect(processArguments.join("\n")).toMatch(/rke up[^]*kube-apiserver/);
    expect(processArguments.filter(holdsKey)).toEqual([]);
  });

  test("`pulumi destroy` leaves no container, mount, process, cgroup or file", async () => {
    expectExit(await pulumi("destroy", "--yes"));
    expect(await leftoversSince(before)).toEqual([]);
    expect(await engineContents()).toEqual(contentsBefore);
    expect(filesIn(lab.home)).toEqual([]);
  });
});
