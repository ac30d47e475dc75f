// The projects' release servers are moved to loopback, with the names and checksum files that they publish.
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { pack } from "tar-stream";
import { basename, join, posix } from "node:path";
import { expect, test, vi } from "vitest";
import { kitArchive } from "../../../engine/targets/local/images/layers.js";
import { nodeImageName } from "../../../engine/targets/local/images/node-image.js";
import { KUBERNETES_VERSIONS } from "../../../engine/targets/local/images/settings.js";
import { testContext } from "../../support/context.js";
import { scratchFolder, serve, sha256 } from "../workstation/server.js";

const moved = vi.hoisted(() => ({ origin: "", pins: {} }));
// Only the files that the package has a pin for get one here, of what this server holds.
vi.mock("../../../engine/workstation/pins.js", async (original) => {
  const pins = await original();
  const checksumFor = async (release, context) =>
    pins.pinOf(release.url) ? moved.pins[release.url.replace("https:/", "")] : pins.checksumFor(release, context);
  return { ...pins, checksumFor };
});
vi.mock("../../../engine/workstation/http.js", async (original) => {
  const http = await original();
  const near =
    (call) =>
    (url, ...rest) =>
      call(url.replace("https:/", moved.origin), ...rest);
  return { ...http, get: near(http.get), getText: near(http.getText) };
});

vi.mock("../../../engine/workstation/programs/for-nodes.js", async (original) => ({
  ...(await original()),
  async ensureNodeProgram(name, cpu) {
    const file = join(scratchFolder(), name);
    writeFileSync(file, `${name} for ${cpu}`);
    return file;
  },
}));

const KUBERNETES = "/dl.k8s.io/v1.30.3/kubernetes-server-linux-arm64.tar.gz";
const COREDNS = "/github.com/coredns/coredns/releases/download/v1.8.4/coredns_1.8.4_linux_arm64.tgz";
const TRAEFIK = "/github.com/traefik/traefik/releases/download/v3.7.1/traefik_v3.7.1_linux_arm64.tar.gz";
const PROGRAMS = ["kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy", "kubelet", "kubectl"];

/** Each program holds its name, and each other file its path. Returns what the kit's script was given, by name. */
async function buildKit(changes = {}) {
  const archive = pack();
  for (const name of [...PROGRAMS, "kube-proxy.tar"]) archive.entry({ name: `kubernetes/server/bin/${name}` }, name);
  archive.finalize();
  const server = gzipSync(await buffer(archive));
  moved.pins = {
    [KUBERNETES]: { sha512: createHash("sha512").update(server).digest("hex") },
    [TRAEFIK]: { sha256: sha256(TRAEFIK) },
  };
  const files = {
    [KUBERNETES]: server,
    [`${COREDNS}.sha256`]: `${sha256(COREDNS)}  ${posix.basename(COREDNS)}\n`,
    ...changes,
  };
  scratchFolder();
  moved.origin = (await serve(({ url }, response) => response.end(files[url] ?? url))).origin;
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
    ...Object.fromEntries(PROGRAMS.map((name) => [name, name])),
    helm: "helm for arm64",
    crictl: "crictl for arm64",
    "coredns_1.8.4_linux_arm64.tgz": COREDNS,
    "traefik_v3.7.1_linux_arm64.tar.gz": TRAEFIK,
  });
});

test.for([
  ["another Kubernetes", { [KUBERNETES]: "another", [`${KUBERNETES}.sha256`]: sha256("another") }],
  ["another Traefik", { [TRAEFIK]: "another", [`${TRAEFIK}.sha256`]: sha256("another") }],
  ["another checksum of CoreDNS", { [`${COREDNS}.sha256`]: sha256("another") }],
  ["no checksum of it", { [`${COREDNS}.sha256`]: "<html>Log in to this network</html>" }],
])("nothing is built from a server that has %s", async ([, changes]) => {
  await expect(buildKit(changes)).rejects.toMatchObject({ code: "download.checksum" });
});

test.for(KUBERNETES_VERSIONS)("Kubernetes %s is pinned", async (version) => {
  const { pinOf } = await vi.importActual("../../../engine/workstation/pins.js");
  expect(pinOf(`https:/${KUBERNETES.replace("1.30.3", version)}`).sha512).toMatch(/^[\da-f]{128}$/);
});

test("each CPU has a node image of its own", () => {
  expect(nodeImageName("1.30.3", "arm64")).not.toBe(nodeImageName("1.30.3", "x64"));
});
