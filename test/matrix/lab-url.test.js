// What the URL of a local lab answers, and what else needs a cluster of one node.
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { execa } from "execa";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { PROBE_IMAGE } from "../../dist/engine/targets/local/images/settings.js";
import { packagePath } from "../../dist/engine/workstation/paths.js";
import { makeLab } from "../support/lab.js";
import { expectExit } from "../support/local-lab.js";

let lab, url;
const kubectl = async (words) => expectExit(await lab.labwright(["kubectl", "--", ...words.split(" ")])).stdout;

async function answerTo(path, host) {
  const reply = await new Promise((resolve, reject) =>
    request(url + path, { headers: host && { host }, agent: false }, resolve)
      .on("error", reject)
      .end(),
  );
  return `${reply.statusCode} ${await text(reply)}`;
}
const eventually = (path, host) =>
  expect.poll(() => answerTo(path, host).catch(String), { timeout: 90_000, interval: 500 });

async function ingress(rule) {
  await kubectl(`create ingress shop ${rule}`);
  onTestFinished(() => kubectl("delete ingress shop"));
}

beforeAll(async () => {
  lab = await makeLab({ name: "front", nodes: 1 });
  url = expectExit(await lab.labwright(["up", "--json"])).json.urls.http;
  const serve = "echo shop >/tmp/index.html; exec httpd -f -p 80 -h /tmp";
  expectExit(
    await lab.labwright([
      "kubectl",
      "--",
      "run",
      "shop",
      `--image=${PROBE_IMAGE}`,
      "--restart=Never",
      "--",
      "sh",
      "-c",
      serve,
    ]),
  );
  await kubectl("expose pod shop --port 80");
});
afterAll(async () => {
  expectExit(await lab.labwright(["destroy", "--yes"]));
  lab.remove();
});

test("the welcome page is only at the bare URL", async () => {
  await eventually("/").toMatch(/^200 The lab front is up/);
  expect(await answerTo("/", "localhost:8080")).toMatch(/^200 The lab/);
  for (const [path, host] of [["/index.html"], ["/api/health"], ["/", "shop.test"], ["/a", "shop.test"]])
    expect(await answerTo(path, host)).toMatch(/^404/);
});

test.each(["--rule=/*=shop:80", "--default-backend=shop:80"])("an Ingress with %s takes its place", async (rule) => {
  await ingress(rule);
  await eventually("/").toBe("200 shop\n");
});

test("so does one whose Service is missing, with 503", async () => {
  await ingress("--rule=/*=shpo:80");
  await eventually("/").toMatch(/^503/);
});

test("an application that has crashed gives 503, under its name and at the bare URL", async () => {
  await ingress("--rule=/*=shop:80 --rule=shop.test/*=shop:80");
  await eventually("/", "shop.test").toBe("200 shop\n");
  expectExit(await lab.labwright(["exec", "1", "--", "pkill", "-KILL", "-f", "^httpd -f -p 80 "]));
  await eventually("/", "shop.test").toMatch(/^503/);
  expect(await answerTo("/cart")).toMatch(/^503/);
  expect(await answerTo("/")).toMatch(/^503/);
});

test("labels and taints come and go with the lab file, and others' stay", async () => {
  const node = async () => JSON.parse(await kubectl("get node front-1 -o json"));
  await kubectl("label node front-1 own=yes");
  lab.write({ name: "front", nodes: [{ labels: { tier: "web" }, taints: ["role=db:NoSchedule"] }] });
  expectExit(await lab.labwright(["up"]));
  expect(await node()).toMatchObject({
    metadata: { labels: { tier: "web", own: "yes" } },
    spec: { taints: [{ key: "role", value: "db", effect: "NoSchedule" }] },
  });
  lab.write({ name: "front", nodes: 1 });
  expectExit(await lab.labwright(["up"]));
  const { metadata, spec } = await node();
  expect([metadata.labels.tier, metadata.labels.own, spec.taints]).toEqual([undefined, "yes", undefined]);
});

test("other ranges are refused", async () => {
  lab.write({ name: "front", nodes: 1, network: { pods: "10.50.0.0/16" } });
  expect(expectExit(await lab.labwright(["up", "--yes"]), 2).stderr).toContain("cannot change network.pods");
  lab.write({ name: "front", nodes: 1 });
});

test("`exec` fails when its reader leaves, whatever the command does", async () => {
  const script = '"$0" "$1" exec 1 -- sh -c "seq 2000000; exit 7" | head -1; exit "${PIPESTATUS[0]}"';
  const options = { cwd: lab.folder, env: lab.env, reject: false, stdin: "ignore" };
  const result = await execa("bash", ["-c", script, process.execPath, packagePath("bin", "labwright")], options);
  expect(result).toMatchObject({ exitCode: 141, stdout: "1", stderr: "" });
});
