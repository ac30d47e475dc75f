import { join } from "shlex";
import { ownFile } from "../blocks.js";
import { bypassesProxy, proxyUrl } from "../../workstation/proxy.js";
import type { PackageManager, Routes } from "./manager.js";

const APT_GET = [
  "DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 apt-get --quiet --yes",
  "-o DPkg::Lock::Timeout=600 -o DPkg::Options::=--force-confdef -o DPkg::Options::=--force-confold",
].join(" ");

export const apt: PackageManager = {
  lockHolders: String.raw`lslocks -n -r -o COMMAND,PID,PATH | awk '$3 ~ "^/var/(lib|cache)/(dpkg|apt)/" { print $1 ", process " $2 }'`,
  installed: (names) =>
    `dpkg-query -W -f '\${db:Status-Status} \${Package} \${Version}\\n' ${join(names)} | sed -n 's/^installed //p'`,
  refresh: "apt-get -qq update",
  offered: (names) => `apt-cache madison ${join(names)} | awk '$NF == "Packages" { print $1, $3 }'`,
  change({ install, remove }) {
    const specs = install.map(({ name, version }) => (version ? `${name}=${version}` : name));
    const flags = "--no-install-recommends --allow-downgrades --allow-change-held-packages";
    return [
      // Finishes an install that was cut short. What that cannot repair, apt repairs or reports.
      "DEBIAN_FRONTEND=noninteractive dpkg --force-confdef --force-confold --configure -a >/dev/null 2>&1 || true",
      // In one transaction, so that a failed download leaves the old packages in place.
      `${APT_GET} install ${flags} ${join([...specs, ...remove.map((name) => `${name}-`)])} 2>&1`,
    ].join("\n");
  },
  hold: (names) => ({
    conditions: [
      {
        test: `[ "$(dpkg-query -W -f '\${db:Status-Want}\\n' ${join(names)} | grep -cx hold)" = ${names.length} ]`,
        drift: "Docker's packages are not held",
        repair: `apt-mark hold ${join(names)}`,
      },
    ],
  }),
  proxyFile: (routes) => ({
    path: "/etc/apt/apt.conf.d/99labwright-proxy",
    content: ownFile(proxySettings(routes)),
    mode: routes.proxy?.user ? "600" : "644",
  }),
  keyTools: { curl: "curl", gpg: "gpg", "update-ca-certificates": "ca-certificates" },
};

function proxySettings({ proxy, mirrors }: Routes): string[] {
  if (!proxy) return [];
  const direct = Object.values(mirrors).filter((url) => url && bypassesProxy(url, proxy));
  const servers = new Set(direct.map((url) => new URL(url).hostname));
  return ["http", "https"].flatMap((scheme) => [
    `Acquire::${scheme}::Proxy "${proxyUrl(proxy)}";`,
    ...[...servers].map((server) => `Acquire::${scheme}::Proxy::${server} "DIRECT";`),
  ]);
}
