import { quote } from "shlex";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { testContext } from "../support/context.js";
import { MIRROR, PROXY_PASSWORD, REGISTRY, REGISTRY_PASSWORD, USER } from "../support/packages/recipes.js";
import { startSite } from "../support/packages/site.js";

const IMAGE = `${REGISTRY}/course/hello:1`;
const LOGIN = `printf %s ${quote(REGISTRY_PASSWORD)} | docker login --username ${USER} --password-stdin ${REGISTRY}`;
// The part of the password that no encoding changes.
const GIVEAWAY = "pr0xy";

let site, server;
beforeAll(async () => {
  vi.stubEnv("PROXY_PASSWORD", PROXY_PASSWORD);
  vi.stubEnv("WRONG_PASSWORD", "not the password");
  site = await startSite("172.29.43");
  server = await site.startServer();
  const publish = `${LOGIN}; tar -C /usr/bin -c busybox | docker import - ${IMAGE}; docker push ${IMAGE}`;
  await site.sh(server.guest, publish.replaceAll(REGISTRY, "127.0.0.1:5000"));
});
afterAll(() => site?.close());

describe.each([
  { os: "ubuntu-24.04", removeDocker: "dpkg --purge docker-ce docker-ce-cli containerd.io" },
  { os: "rocky-9", removeDocker: "rpm -e docker-ce docker-ce-cli containerd.io" },
])("a $os guest whose only way out is a proxy", ({ os, removeDocker }) => {
  let guest;
  const proxy = (env) => ({ url: server.proxy, user: USER, password: { env } });
  const baseline = (changes) =>
    site.baseline([guest], {
      os,
      cluster: "none",
      docker: "26.1",
      proxy: proxy("PROXY_PASSWORD"),
      mirrors: server.mirrorsOf(os, `http://${MIRROR}`),
      registry: { url: REGISTRY, caFile: site.save("ca.crt", server.ca) },
      ...changes,
    });

  beforeAll(async () => {
    guest = await site.startGuest(os, os.split("-")[0], { files: server.keyOf(os) });
    await site.sh(guest, removeDocker);
  });
  afterAll(() => site.net.remove(guest));

  test("is told when the proxy refuses its password", async () => {
    const failure = await baseline({ proxy: proxy("WRONG_PASSWORD") })
      .apply()
      .catch((error) => error);
    expect(failure.message).toMatch(/Could not fetch http:\/\/mirror\.corp\.test\/docker.*407/s);
    expect(failure.exitCode).toBe(3);
  });

  test("refuses a server that poses as Docker's, with another signing key", async () => {
    await site.sh(guest, `printf %s ${quote(server.ca)} >>/etc/ssl/certs/ca-certificates.crt`);
    const mirrors = { os: server.mirrorsOf(os, `http://${MIRROR}`).os };
    await expect(baseline({ mirrors }).apply()).rejects.toMatchObject({ code: "baseline.docker-key" });
    await site.sh(guest, "update-ca-certificates --fresh");
    expect((await site.attempt(guest, "command -v docker")).exitCode).not.toBe(0);
  });

  test("is told which versions the mirror has", async () => {
    await expect(baseline({ docker: "27.1" }).apply()).rejects.toThrow(
      /docker-ce 27\.1\.2\. They offer 26\.0\.2, 26\.1\.4, 27\.5\.1/,
    );
  });

  test("installs Docker through it, and leaves its password where only root can read it", async () => {
    const context = testContext();
    await baseline().apply(context);
    const fetched = await site.sh(server.guest, `grep ' ${guest.address} .*/200 ' /var/log/squid/access.log`);
    expect(fetched).toMatch(/docker-ce[_-]26\.1\.4/);
    expect(fetched).toMatch(/containerd\.io[_-]1\.7\.27/);

    expect(JSON.stringify(context.events)).not.toContain(GIVEAWAY);
    const holders = await site.sh(
      guest,
      `grep -rlZ ${GIVEAWAY} /etc /var/log /var/cache /tmp /home | xargs -0 stat -c '%a %U %h %n'`,
    );
    expect(holders.split("\n")).toEqual([
      expect.stringMatching(/^600 root 1 \/etc\//),
      expect.stringMatching(/^600 root 1 \/etc\//),
    ]);
    expect(await site.sh(guest, "journalctl; systemctl show docker; docker info; ps -eo args")).not.toContain(GIVEAWAY);
  });

  test("pulls from a registry with a private CA and a password, after a reboot", async () => {
    await site.net.reboot(guest);
    expect((await site.attempt(guest, `docker pull ${IMAGE}`)).stderr).toMatch(/no basic auth credentials/);
    expect(await site.sh(guest, `${LOGIN} >/dev/null; docker run --rm ${IMAGE} /busybox echo hello`)).toBe("hello");
    expect(await baseline().inspect()).toEqual([]);
  });

  test("forgets the proxy when the lab file does", async () => {
    await baseline({ proxy: undefined }).apply();
    expect((await site.attempt(guest, `grep -rl ${GIVEAWAY} /etc`)).stdout).toBe("");
    expect(await site.sh(guest, "docker info -f '{{.HTTPSProxy}}'")).toBe("");
  });
});
