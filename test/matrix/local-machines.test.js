// What needs machines and no cluster.
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, expect, test } from "vitest";
import { packagePath } from "../../dist/engine/workstation/paths.js";
import { ensureProgram } from "../../dist/engine/workstation/programs.js";
import { testContext } from "../support/context.js";
import { imageOf, startNetwork } from "../support/guests.js";
import { makeLab } from "../support/lab.js";
import { engineContents, expectExit, nodeSettings, whileRunning, withGuests } from "../support/local-lab.js";

let left, right;

const status = async (lab) => expectExit(await lab.labwright(["status", "--json"])).json;

beforeAll(async () => {
  left = await makeLab({ name: "left", nodes: 2, cluster: "none" });
  right = await makeLab({ name: "right", nodes: 1, cluster: "none" });
});

afterAll(async () => {
  for (const lab of [left, right]) {
    await lab.labwright(["destroy", "--yes"]);
    lab.remove();
  }
});

test("too little memory is named before anything is created", async () => {
  const before = await engineContents();
  const huge = await makeLab({ name: "huge", nodes: 2000, cluster: "none", network: { subnet: "172.28.0.0/16" } });
  const { json } = expectExit(await huge.labwright(["up", "--json"]), 3);
  expect(json.error).toMatchObject({ code: "memory.low", message: expect.stringMatching(/^2000 guests need/) });
  expect(await engineContents()).toEqual(before);
  huge.remove();
});

test("so are a missing program and a full disk", async () => {
  const before = await engineContents();
  const lab = await makeLab("name: unready");
  const cache = join(lab.folder, "cache");
  mkdirSync(join(cache, "programs"), { recursive: true });
  const pulumi = dirname(dirname(await ensureProgram("pulumi", testContext())));
  symlinkSync(pulumi, join(cache, "programs", basename(pulumi)));
  const noRke = await lab.labwright(["up", "--json"], { env: { LABWRIGHT_CACHE: cache, PATH: "/nonexistent" } });
  expect(expectExit(noRke, 3).json.error).toMatchObject({ code: "program.missing", subject: "rke" });

  const onTinyDisk = 'mount -t tmpfs -o size=1m tmpfs "$LABWRIGHT_HOME" && exec "$@"';
  const up = [process.execPath, packagePath("bin", "labwright"), "up"];
  const options = { cwd: lab.folder, env: lab.env, reject: false, all: true };
  const noRoom = await execa("unshare", ["--mount", "sh", "-c", onTinyDisk, "sh", ...up], options);
  expect(expectExit(noRoom, 3).stderr).toContain(`${lab.home} has 1 MiB free`);
  expect(await engineContents()).toEqual(before);
  lab.remove();
});

test("two labs come up at once, with the same addresses, and each reaches only its own nodes", async () => {
  for (const result of await Promise.all([left.labwright(["up"]), right.labwright(["up"])])) {
    expect(expectExit(result).stdout).toMatch(/Next: (npx )?labwright ssh \w+-1$/);
  }
  const identify = ["exec", "1", "--", "sh", "-c", "echo $(hostname) $(hostname -i)"];
  expect((await left.labwright(identify)).stdout).toBe("left-1 172.28.0.11");
  expect((await right.labwright(identify)).stdout).toBe("right-1 172.28.0.11");
  const pingSecond = ["exec", "1", "--", "ping", "-c1", "-W1", "172.28.0.12"];
  expectExit(await left.labwright(pingSecond), 0);
  expectExit(await right.labwright(pingSecond), 1);
});

test("recreate gives the same names, addresses, versions and rules on new machines, and spares the other lab", async () => {
  const [old, oldSettings, neighbour] = await Promise.all([status(left), nodeSettings(left.labwright), status(right)]);
  expectExit(await left.labwright(["recreate", "--yes"]));
  const renewed = await status(left);
  expect(renewed).toEqual({ ...old, nodes: old.nodes.map((node) => ({ ...node, instanceId: expect.any(String) })) });
  for (const { instanceId } of old.nodes) expect(JSON.stringify(renewed)).not.toContain(instanceId);
  expect(await nodeSettings(left.labwright)).toEqual(oldSettings);
  expect(await status(right)).toEqual(neighbour);
});

test("up repairs a deleted machine and a firewall that was turned off", async () => {
  const settings = await nodeSettings(left.labwright);
  expectExit(await left.labwright(["exec", "1", "--", "ufw", "disable"]));
  await withGuests("left", (guests) => guests["left-2"].remove({ force: true, v: true }));
  expect((await status(left)).nodes.map((node) => node.state)).toEqual(["running", "missing"]);
  expectExit(await left.labwright(["up"]));
  expect(await nodeSettings(left.labwright)).toEqual(settings);
});

test("up asks before it removes a node, and refuses to move a lab", async () => {
  left.write({ name: "left", nodes: 1, cluster: "none" });
  expect(expectExit(await left.labwright(["up"]), 2).stderr).toContain("removes left-2");
  const nodes = [1, 2].map((number) => ({ name: `left-${number}`, address: `172.28.0.1${number}` }));
  left.write({ name: "left", target: "existing", os: "debian-13", nodes, cluster: "none" });
  expect(expectExit(await left.labwright(["up", "--json"]), 2).json.error.code).toBe("lab.cannot-move");
  expect((await status(left)).nodes.map((node) => node.state)).toEqual(["running", "running"]);
});

test("a node that holds another cluster is refused before the installer runs", async () => {
  const plant = (node, file) => {
    const script = `mkdir -p "\${1%/*}"; sed /END/q /etc/ssl/certs/ca-certificates.crt >"$1"`;
    return left.labwright(["exec", node, "--", "sh", "-ec", script, "sh", file]);
  };
  expectExit(await plant("1", "/etc/kubernetes/ssl/kube-ca.pem"));
  expectExit(await plant("2", "/etc/kubernetes/kubelet.conf"));
  left.write({ name: "left", nodes: 2 });
  expect(expectExit(await left.labwright(["up", "--json"]), 4).json.causes).toMatchObject([
    { id: "certificates.stale-ca", nodes: ["left-1"] },
    { id: "leftovers.cluster", nodes: ["left-2"], evidence: ["left-2 has /etc/kubernetes/kubelet.conf"] },
  ]);
  expect((await left.labwright(["exec", "1", "--", "docker", "ps", "--all", "--quiet"])).stdout).toBe("");
});

test.for(["SIGINT", "SIGKILL"])("%s to the command alone stops the work, and the next up finishes", async (signal) => {
  expectExit(await right.labwright(["destroy", "--yes"]));
  const up = right.spawnLabwright(["up"]);
  let shown = "";
  up.stderr.on("data", (text) => (shown += text));
  await whileRunning(up, () => shown.includes("Prepare right-1"));
  up.kill(signal);
  expect((await up).failed).toBe(true);
  expect(shown).not.toContain("✓ Prepare");
  expectExit(await right.labwright(["up"]));
});

test("Baseline takes machines that something else made, and the verbs find that lab too", async () => {
  const network = await startNetwork({ subnet: "172.29.9.0/24", gateway: "172.29.9.1" });
  const own = await makeLab("name: composed");
  try {
    const { machine } = await network.startGuest({ image: imageOf("node"), name: "box", address: "172.29.9.5" });
    const { hostKey, ...login } = machine.login;
    expectExit(await own.labwright(["init", "--pulumi", "--force", "--name", "composed"]));
    own.installPackage();
    const program = `
      import { output } from "@pulumi/pulumi";
      import { Baseline, planLab } from "labwright";
      const address = output("172.29.9.5");
      const lab = { name: "composed", target: "existing", os: "debian-13", cluster: "none" };
      const plan = address.apply((address) => planLab({ ...lab, nodes: [{ name: "box", address }] }));
      export const { machines } = new Baseline("mine", { plan, machines: [JSON.parse(process.env.MACHINE)] });`;
    writeFileSync(join(own.folder, "index.js"), program);
    const env = { MACHINE: JSON.stringify({ ...machine, name: "box", login }) };
    expectExit(await own.pulumi(["stack", "init", "dev"]));
    expectExit(await own.pulumi(["up", "--yes", "--non-interactive"], { env }));

    const { json } = await own.pulumi(["stack", "output", "--json", "--show-secrets"]);
    expect(json.machines[0].login).toMatchObject({ user: "lab", hostKey });
    expect((await own.pulumi(["stack", "export"])).stdout).not.toContain("PRIVATE KEY");
    expect((await own.labwright(["exec", "box", "--", "hostname"], { env: own.pulumiEnv })).stdout).toBe("box");
  } finally {
    await network.close();
    own.remove();
  }
});

test("the checkout is a Pulumi project, whose labwright:file names the lab, and which shows a mistake in it", async () => {
  const own = await makeLab();
  for (const name of ["Pulumi.yaml", "package.json", "dist", "bin", "node_modules"]) {
    symlinkSync(packagePath(name), join(own.folder, name));
  }
  const preview = (lab) => {
    writeFileSync(join(own.folder, "other.yaml"), lab);
    return own.pulumi(["preview", "--non-interactive", "--config", "labwright:file=other.yaml"]);
  };
  expectExit(await own.pulumi(["stack", "init", "dev"]));
  expect(expectExit(await preview("name: other")).stdout).toMatch(/labwright:index:Gates other +create/);
  expect(await preview("name: other\nnode: 3")).toMatchObject({
    failed: true,
    stdout: expect.stringMatching(/other\.yaml:2:1[^]*Did you mean "nodes"/),
  });
  own.remove();
});
