// The projects' release servers are moved to loopback, with the names and checksum files that they publish.
import { readFileSync, writeFileSync } from "node:fs";
import { basename, posix } from "node:path";
import { expect, test, vi } from "vitest";
import { kitArchive } from "../../../engine/targets/local/images/layers.js";
import { nodeImageName } from "../../../engine/targets/local/images/node-image.js";
import { testContext } from "../../support/context.js";
import { scratchFolder, serve, sha256 } from "../workstation/server.js";

const moved = vi.hoisted(() => ({ origin: "" }));
vi.mock("../../../engine/workstation/http.js", async (original) => {
  const http = await original();
  const near =
    (call) =>
    (url, ...rest) =>
      call(url.replace("https:/", moved.origin), ...rest);
  return { ...http, get: near(http.get), getText: near(http.getText) };
});

const KUBERNETES = "/dl.k8s.io/release/v1.30.3/bin/linux/arm64";
const COREDNS = "/github.com/coredns/coredns/releases/download/v1.8.4/coredns_1.8.4_linux_arm64.tgz";
const TRAEFIK = "/github.com/traefik/traefik/releases/download/v3.7.1/traefik_v3.7.1";
const PROGRAMS = ["kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy", "kubelet", "kubectl"];

/** Each file holds its own path. Returns what the kit's script was given, by name. */
async function buildKit(changes = {}) {
  const line = (path) => `${sha256(path)}  ${posix.basename(path)}\n`;
  const sums = {
    ...Object.fromEntries(PROGRAMS.map((name) => [`${KUBERNETES}/${name}.sha256`, sha256(`${KUBERNETES}/${name}`)])),
    [`${COREDNS}.sha256`]: line(COREDNS),
    [`${TRAEFIK}_checksums.txt`]: ["amd64", "arm64"].map((cpu) => line(`${TRAEFIK}_linux_${cpu}.tar.gz`)).join(""),
    ...changes,
  };
  scratchFolder();
  moved.origin = (await serve(({ url }, response) => response.end(sums[url] ?? url))).origin;
  let given;
  const run = async (script, [to, ...args]) => {
    if (script === "build-kit.sh") given = args.slice(3).map((file) => [basename(file), readFileSync(file, "utf8")]);
    writeFileSync(to, "");
  };
  await kitArchive("1.30.3", { cpu: "arm64", run }, testContext());
  return Object.fromEntries(given);
}

test("the images for arm64 hold each project's own programs", async () => {
  expect(await buildKit()).toEqual({
    ...Object.fromEntries(PROGRAMS.map((name) => [name, `${KUBERNETES}/${name}`])),
    "coredns_1.8.4_linux_arm64.tgz": COREDNS,
    "traefik_v3.7.1_linux_arm64.tar.gz": `${TRAEFIK}_linux_arm64.tar.gz`,
  });
});

test.for([
  ["another checksum", sha256("another")],
  ["none", "<html>Log in to this network</html>"],
])("a program for which its project publishes %s is not used", async ([, published]) => {
  const building = buildKit({ [`${KUBERNETES}/kubelet.sha256`]: published });
  await expect(building).rejects.toMatchObject({ code: "download.checksum" });
});

test("each CPU has a node image of its own", () => {
  expect(nodeImageName("1.30.3", "arm64")).not.toBe(nodeImageName("1.30.3", "x64"));
});
