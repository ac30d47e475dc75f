import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { artifactsKey, ensureArtifacts, listImages } from "../../../engine/distros/rke2/artifacts.js";
import { testContext } from "../../support/context.js";
import { CHECKSUMS, IMAGES, PROGRAM, VERSION, writeRelease } from "../../support/rke2/release.js";
import { planOf, VSPHERE } from "../spec/labs.js";
import { scratchFolder, serve } from "../workstation/server.js";

const planFor = (cluster, rest) =>
  planOf({ ...VSPHERE, cluster: { kind: "rke2", version: VERSION, ...cluster }, ...rest });
const ensure = (...args) => ensureArtifacts(planFor(...args), testContext());
const newRelease = () => writeRelease(join(scratchFolder(), "release"), { mebibytes: 1 });

/** `alter` may answer in the file's place. */
async function releaseServer(alter = () => false) {
  const folder = newRelease();
  const { origin, requests } = await serve((request, response) => {
    const [name, from] = [basename(request.url), Number(/\d+/.exec(request.headers.range ?? "0"))];
    const content = readFileSync(join(folder, name)).subarray(from);
    if (!alter(name, content, response, from)) response.writeHead(from ? 206 : 200).end(content);
  });
  return { releaseUrl: origin, requests };
}

test.for([
  [{}, {}, "rke2-images"],
  [{ settings: { cni: "cilium" } }, {}, "rke2-images-core rke2-images-cilium"],
  [
    { settings: { cni: "multus,canal", "ingress-controller": "traefik" } },
    {},
    "rke2-images rke2-images-multus rke2-images-traefik",
  ],
  [
    { version: "1.36", settings: { "ingress-controller": ["traefik", "ingress-nginx"] } },
    {},
    "rke2-images rke2-images-ingress-nginx",
  ],
  [{ images: "pull" }, {}, ""],
  [{}, { registry: "mirror.test" }, ""],
  [{ images: "archive" }, { registry: "mirror.test" }, "rke2-images"],
])("%j with %j needs the archives: %s", ([cluster, rest, archives]) => {
  expect((artifactsKey(planFor(cluster, rest)).match(/rke2-images[\w-]*/g) ?? []).join(" ")).toBe(archives);
});

test("a download that breaks off resumes, shows progress, and is not made again", async () => {
  const { releaseUrl, requests } = await releaseServer((name, content, response, from) => {
    if (name !== IMAGES || from) return false;
    response
      .writeHead(200, { "content-length": content.length })
      .write(content.subarray(0, 300_000), () => setTimeout(() => response.destroy(), 100));
    return true;
  });
  const context = testContext();
  await ensureArtifacts(planFor({ releaseUrl }), context);
  await ensure({ releaseUrl });
  expect(requests.map(({ url, headers }) => [url, Boolean(headers.range)])).toEqual(
    [
      [CHECKSUMS, false],
      [PROGRAM, false],
      [IMAGES, false],
      [IMAGES, true],
    ].map(([name, resumed]) => [`/v${VERSION}%2Brke2r1/${name}`, resumed]),
  );
  expect(context.events).toContainEqual({ type: "progress", text: expect.stringContaining(`downloading ${IMAGES}`) });
});

test("a download with a wrong checksum is named", async () => {
  const { releaseUrl } = await releaseServer(
    (name, _content, response) => name === PROGRAM && response.end("something else"),
  );
  await expect(ensure({ releaseUrl })).rejects.toMatchObject({
    code: "download.checksum",
    message: expect.stringContaining(PROGRAM),
  });
});

test("a proxy's page in place of the checksums is refused, and not kept", async () => {
  let isCaptive = true;
  const { releaseUrl } = await releaseServer(
    (_name, _content, response) => isCaptive && response.end("<html>Log in</html>"),
  );
  await expect(ensure({ releaseUrl })).rejects.toMatchObject({ code: "rke2.unlisted-file" });
  isCaptive = false;
  expect((await ensure({ releaseUrl })).images).toHaveLength(1);
});

test("all that an offline folder lacks is named at once", async () => {
  const refused = ensure({ offlineFolder: newRelease(), architecture: "arm64" });
  await expect(refused).rejects.toMatchObject({
    exitCode: 2,
    message: expect.stringMatching(/sha256sum-arm64\.txt, rke2\.linux-arm64.*, rke2-images/),
  });
});

test("the user's own archives go along, and a new one changes what the nodes need", async () => {
  const offlineFolder = newRelease();
  const before = artifactsKey(planFor({ offlineFolder }));
  mkdirSync(join(offlineFolder, "images"));
  for (const name of ["busybox.tar", "notes.md"]) writeFileSync(join(offlineFolder, "images", name), name);
  expect((await ensure({ offlineFolder })).images.map(({ name }) => name)).toEqual([IMAGES, "labwright-busybox.tar"]);
  expect(artifactsKey(planFor({ offlineFolder }))).not.toBe(before);
});

test("the images are those of the release's own lists, where the registry will hold them", async () => {
  const plan = planFor({ offlineFolder: newRelease(), settings: { cni: "flannel" } }, { registry: "mirror.test/hub" });
  expect(await listImages(plan, testContext())).toEqual(
    ["rke2-runtime", "hardened-flannel"].map((name) => `mirror.test/hub/rancher/${name}:v${VERSION}`),
  );
});
