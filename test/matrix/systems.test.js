import { afterAll, beforeAll, expect, test } from "vitest";
import { osRelease, PROXY_PASSWORD, USER } from "../support/packages/recipes.js";
import { startSite } from "../support/packages/site.js";

// Debian has no yum, so dnf answers to its name and reads its settings file.
const AS_CENTOS_7 = `
  printf '#!/bin/sh\\nexec dnf --config /etc/yum.conf "$@"\\n' >/usr/local/bin/yum; chmod 755 /usr/local/bin/yum
  mv /etc/dnf/dnf.conf /etc/yum.conf`;

let site, server;
beforeAll(async () => {
  site = await startSite("172.29.44");
  server = await site.startServer();
  process.env.PROXY_PASSWORD = PROXY_PASSWORD;
});
afterAll(() => site?.close());

test.each([
  { os: "ubuntu-22.04", release: ["ubuntu", "22.04"], stock: "/etc/apt/sources.list", built: "~jammy" },
  { os: "alma-9", release: ["almalinux", "9.4"], stock: "/etc/yum.repos.d/almalinux-baseos.repo", built: ".el9" },
  { os: "centos-stream-9", release: ["centos", "9"], stock: "/etc/yum.repos.d/centos.repo", built: ".el9" },
  { os: "centos-7", release: ["centos", "7"], stock: "/etc/yum.repos.d/CentOS-Base.repo", built: ".el7" },
])(
  "$os goes back a Docker version, from a mirror that is reached without the proxy",
  async ({ os, release, stock, built }) => {
    const debs = os.startsWith("ubuntu");
    const files = {
      ...server.keyOf(os),
      "/etc/os-release": osRelease(...release, os),
      [stock]: "# the system's own\n",
    };
    const guest = await site.startGuest(debs ? "ubuntu-24.04" : "rocky-9", release.join("-").replace(".", "-"), {
      files,
    });
    if (os === "centos-7") await site.sh(guest, AS_CENTOS_7);
    // The server's address is exempt, and the proxy would refuse it.
    const proxy = { url: server.proxy, user: USER, password: { env: "PROXY_PASSWORD" }, noProxy: ["172.29.44.0/30"] };
    const settings = { os, cluster: "none", docker: "26.0", proxy, mirrors: server.mirrorsOf(os) };

    await site.baseline([guest], settings).apply();
    expect(await site.sh(guest, "docker version -f '{{.Server.Version}} {{.Client.Version}}'")).toMatch(
      /^26\.0\.2\S* 26\.0\.2/,
    );
    expect(await site.sh(guest, debs ? "dpkg-query -W docker-ce" : "rpm -q docker-ce")).toContain(built);
    expect((await site.attempt(guest, `ls ${stock}`)).exitCode).not.toBe(0);

    await site.baseline([guest], { ...settings, mirrors: {} }).apply();
    const sources = await site.sh(guest, `cat ${stock} /etc/yum.repos.d/labwright-* 2>/dev/null || true`);
    if (os === "centos-7") expect(sources).toContain("baseurl=https://vault.centos.org/7.9.2009/extras/");
    else expect(sources).toBe("# the system's own");
    await site.net.remove(guest);
  },
);
