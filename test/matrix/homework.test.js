// A student's homework on the default lab, with the real programs behind all four services.
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { connectEngine } from "../../dist/engine/targets/local/engine/index.js";
import { PROBE_IMAGE } from "../../dist/engine/targets/local/images/settings.js";
import { testContext } from "../support/context.js";
import { makeLab } from "../support/lab.js";
import { expectExit } from "../support/local-lab.js";

const SOON = { timeout: 60_000, interval: 500 };

let lab, urls;

const labwright = async (...args) => expectExit(await lab.labwright(args)).stdout;
const kubectl = (...args) => labwright("kubectl", ...args);
const textAt = async (url) =>
  (await execa("curl", ["-sm", "2", "-H", "Host: shop.test", url], { reject: false })).stdout;
const clientGets = async (name) =>
  (await lab.labwright(["kubectl", "exec", name, "--", "wget", "-qO-", "-T", "2", "shop:8080"])).stdout;
const publish = (text) => kubectl("exec", "deploy/shop", "--", "sh", "-c", `echo ${text} >/data/index.html`);

async function forward(...ports) {
  const command = lab.spawnLabwright(["forward", "--json", ...ports]);
  onTestFinished(async () => {
    command.kill("SIGINT");
    expectExit(await command);
  });
  const [said] = await Promise.race([once(command.stdout, "data"), command.then(({ all }) => expect.fail(all))]);
  return JSON.parse(said).forwards.map(({ url }) => url);
}

beforeAll(async () => {
  lab = await makeLab("name: demo");
  const { json } = expectExit(await lab.labwright(["up", "--json"]));
  const passed = json.checks.filter(({ status }) => status === "pass").map(({ id }) => id);
  expect(passed).toEqual(
    expect.arrayContaining(["storage.volume", "metrics.nodes", "network.policy", "network.load-balancer"]),
  );
  urls = json.urls;
});

afterAll(async () => {
  await labwright("destroy", "--yes");
  lab.remove();
});

test("an image of this machine runs with a claim", async () => {
  const engine = await connectEngine(testContext());
  const env = { DOCKER_HOST: `unix://${engine.docker.modem.socketPath}` };
  onTestFinished(() => execa("docker", ["rmi", "shop:1"], { env }).finally(engine.release));
  const files = join(lab.folder, "files.tar");
  const exporting = ["exec", "1", "--", "sh", "-c", `docker export $(docker create ${PROBE_IMAGE} true)`];
  expectExit(await lab.labwright(exporting, { stdout: { file: files }, all: false, encoding: "buffer" }));
  await execa("docker", ["import", "-c", 'CMD ["httpd", "-f", "-p", "8080", "-h", "/data"]', files, "shop:1"], { env });

  const { json } = expectExit(await lab.labwright(["load", "shop:1", "--json"], { env }));
  expect(json).toMatchObject({ images: ["shop:1"], nodes: ["demo-1", "demo-2", "demo-3"] });
  await labwright("exec", "all", "--", "docker", "image", "inspect", "shop:1");
  const missing = expectExit(await lab.labwright(["load", "shpo:1", "--json"], { env }), 2).json;
  expect(missing.error).toMatchObject({ code: "load.missing", message: expect.stringContaining("shpo:1") });

  await kubectl("apply", "-f", fileURLToPath(new URL("../support/homework/shop.yaml", import.meta.url)));
  await kubectl("wait", "--for=condition=Ready", "pods", "--all", "--timeout=120s");
  await publish("monday");
});

test("this machine reaches it by LoadBalancer, NodePort and Ingress", async () => {
  const address = await kubectl("get", "service", "shop", "-o", "jsonpath={.status.loadBalancer.ingress[0].ip}");
  for (const url of [...(await forward(`0:${address}:8080`, "2:30080")), urls.http])
    await expect.poll(() => textAt(url), SOON).toBe("monday");
});

test("a LoadBalancer cannot take a port that the nodes need, and the doctor says so", async () => {
  await kubectl("expose", "deployment", "shop", "--name=thief", "--type=LoadBalancer", "--port=22");
  onTestFinished(() => kubectl("delete", "service", "thief"));
  await expect
    .poll(async () => JSON.parse(await labwright("doctor", "--json")).workloads, SOON)
    .toMatchObject([{ object: "Service/thief", summary: expect.stringContaining("port 22 is taken") }]);
});

test("a policy cuts one client off", async () => {
  expect(await clientGets("stranger")).toBe("monday");
  const spec = {
    podSelector: { matchLabels: { app: "shop" } },
    ingress: [{ from: [{ podSelector: { matchLabels: { role: "friend" } } }] }],
  };
  const input = JSON.stringify({
    apiVersion: "networking.k8s.io/v1",
    kind: "NetworkPolicy",
    metadata: { name: "friends" },
    spec,
  });
  expectExit(await lab.labwright(["kubectl", "apply", "-f", "-"], { input }));
  await expect.poll(() => clientGets("stranger"), SOON).toBe("");
  expect(await clientGets("friend")).toBe("monday");
});

test("`kubectl top` has the nodes and the pods", async () => {
  expect((await kubectl("top", "nodes")).match(/^demo-\d +\d+m +\d+% +\d+Mi/gm)).toHaveLength(3);
  await expect
    .poll(async () => (await lab.labwright(["kubectl", "top", "pods"])).stdout, SOON)
    .toMatch(/^shop-\S+ +\d+m/m);
});

test("a control-plane node has the tools, for the lab user", async () => {
  const commands = [
    "k get nodes",
    "helm list",
    "sudo etcdctl endpoint health",
    "sudo crictl ps",
    "jq --version; curl --version; command -v vi nano",
    ". /usr/share/bash-completion/bash_completion; complete -p k",
  ];
  for (const command of commands) await labwright("ssh", "1", `set -e; ${command}`);
  expect(await labwright("ssh", "1", "uptime", "-p")).toMatch(/^up /);
  expectExit(await lab.labwright(["ssh", "1", "exit", "7"]), 7);
});

test("a privileged pod cannot set this machine's kernel", async () => {
  const flags = ["--image=shop:1", "--privileged", "--restart=Never", "--rm", "--attach", "--quiet"];
  expect(
    await kubectl("run", "root", ...flags, "--", "sh", "-c", "sleep 2; grep ' /proc/sys/kernel ' /proc/mounts"),
  ).toMatch(/ ro,/);
});

test("a busy port, a missing archive and a broken one are named", async () => {
  const server = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => server.close());
  await once(server, "listening");
  writeFileSync(join(lab.folder, "broken.tar"), "not an archive");
  const refusals = [
    [["forward", `${server.address().port}:1:80`], /another program has it/],
    [["load", "gone.tar"], /no file gone\.tar/],
    [["load", "broken.tar"], /demo-\d cannot load broken\.tar/],
  ];
  for (const [args, message] of refusals)
    expect(expectExit(await lab.labwright([...args, "--json"]), 2).json.error.message).toMatch(message);
});

test("after a checkpoint, a change and a reset, the volume has its old data", async () => {
  await labwright("checkpoint", "save");
  await kubectl("wait", "--for=condition=Ready", "pods", "--all", "--timeout=120s");
  await publish("tuesday");
  await expect.poll(() => clientGets("friend"), SOON).toBe("tuesday");
  await labwright("reset", "--yes");
  await expect.poll(() => clientGets("friend"), SOON).toBe("monday");
});
