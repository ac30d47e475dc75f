import { quote } from "shlex";
import { afterAll, beforeAll, expect, test } from "vitest";
import { localRkeSettings } from "../support/guests.js";
import { makeLab } from "../support/lab.js";
import { MIRROR, PROXY_PASSWORD, REGISTRY, REGISTRY_PASSWORD, USER } from "../support/packages/recipes.js";
import { startSite } from "../support/packages/site.js";

const OS = "ubuntu-24.04";
// The images that only Docker runs. On these guests kubelet uses containerd, which has the pods' images already.
const MIRRORED = ["etcd", "alpine", "nginx_proxy", "cert_downloader", "kubernetes_services_sidecar"];
const LOOPBACK = "127.0.0.1:5000";
const at = (registry, image) => image.replace(/^[^/]+/, registry);

let site, server, guest, lab, images;

/** A guest's preloaded layers can be run but not pushed, so the image is flattened first. */
async function publish(image) {
  const { Env, Cmd, Volumes } = JSON.parse(
    await site.sh(server.guest, `docker inspect -f '{{json .Config}}' ${image}`),
  );
  const changes = [
    ...(Env ?? []).map((variable) => `ENV ${variable}`),
    ...(Cmd ? [`CMD ${JSON.stringify(Cmd)}`] : []),
    ...Object.keys(Volumes ?? {}).map((path) => `VOLUME ${path}`),
  ].map((change) => `--change ${quote(change)}`);
  const name = at(LOOPBACK, image);
  await site.sh(
    server.guest,
    `docker export "$(docker create ${image} true)" | docker import ${changes.join(" ")} - ${name}; docker push ${name}`,
  );
}

beforeAll(async () => {
  site = await startSite("172.29.47");
  server = await site.startServer();
  guest = await site.startGuest(OS, "node", { files: server.keyOf(OS) });

  const rke = localRkeSettings(site.net);
  const systemImages = rke.cluster.settings.system_images;
  images = [...new Set(MIRRORED.map((role) => systemImages[role]))];
  for (const role of MIRRORED) systemImages[role] = at(REGISTRY, systemImages[role]);

  await site.sh(
    server.guest,
    `printf %s ${quote(REGISTRY_PASSWORD)} | docker login --username ${USER} --password-stdin ${LOOPBACK}`,
  );
  await Promise.all(images.map(publish));
  await site.sh(guest, "dpkg --purge docker-ce docker-ce-cli");

  lab = await makeLab(
    site.labFile([guest], {
      ...rke,
      os: OS,
      docker: "26.1",
      proxy: { url: server.proxy, user: USER, password: { env: "PROXY_PASSWORD" } },
      mirrors: server.mirrorsOf(OS, `http://${MIRROR}`),
      registry: {
        url: REGISTRY,
        user: USER,
        password: { env: "REGISTRY_PASSWORD" },
        caFile: site.save("ca.crt", server.ca),
      },
    }),
  );
});
afterAll(async () => {
  await site?.close();
  lab?.remove();
});

test("a node with no way out but a proxy gets Docker and RKE from the mirrors, and passes every gate", async () => {
  const up = await lab.labwright(["up", "--json"], { env: { PROXY_PASSWORD, REGISTRY_PASSWORD } });
  expect(up.exitCode, up.all).toBe(0);
  expect(up.json.checks.map(({ id }) => id)).toContain("etcd.members");

  // Only a pull gives an image a digest.
  const pulled = await site.sh(guest, "docker images --digests --format '{{.Repository}}:{{.Tag}} {{.Digest}}'");
  for (const image of images) expect(pulled).toContain(`${at(REGISTRY, image)} sha256:`);
  expect(await site.sh(guest, "docker inspect -f '{{.Config.Image}}' etcd")).toContain(REGISTRY);
  expect(await site.sh(server.guest, `grep ' ${guest.address} ' /var/log/squid/access.log`)).toMatch(
    /docker-ce_26\.1\.4/,
  );

  expect(up.all).not.toMatch(/pr0xy|reg1stry/);
  const search = await site.attempt(guest, "journalctl | grep -E 'pr0xy|reg1stry'");
  expect(search.stdout).toBe("");
});
