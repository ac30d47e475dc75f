import { join } from "shlex";
import { refusal } from "../../contracts/error.js";
import type { ProxyPlan } from "../../contracts/plan.js";
import { proxyUrl } from "../../workstation/proxy.js";
import { reveal } from "../../workstation/secrets.js";
import { withBlock, withoutBlock } from "../blocks.js";
import { words } from "../shell.js";
import type { PackageManager, Wanted } from "./manager.js";

const spec = ({ name, version }: Wanted): string => (version ? `${name}-${version.replace(/^\d+:/, "")}` : name);

function manager(program: string, settingsFile: string, install: (wanted: Wanted[]) => string): PackageManager {
  return {
    lockHolders: [
      "for file in /run/yum.pid /var/lib/dnf/rpmdb_lock.pid /var/cache/dnf/*_lock.pid; do",
      `pid=$(cat "$file") && [ -n "$pid" ] && name=$(cat "/proc/$pid/comm") && echo "$name, process $pid"; done`,
    ].join(" "),
    installed: (names) => `rpm -q --queryformat '%{NAME} %{VERSION}-%{RELEASE}\\n' ${join(names)}`,
    refresh: `${program} -q clean expire-cache >/dev/null; ${program} -q -y makecache >/dev/null`,
    // yum breaks long rows, so this goes by words: the version follows "name.architecture".
    offered: (names) =>
      `${program} -q -y --disableexcludes=all --showduplicates list ${join(names)} | tr -s ' \\n' '\\n' | ` +
      String.raw`awk 'name { print name, $0; name = "" } sub(/\.(x86_64|aarch64|noarch)$/, "") { name = $0 }'`,
    change: ({ install: wanted, remove }) =>
      [
        ...(remove.length > 0 ? [`${program} -y --disableexcludes=all remove ${join(remove)}`] : []),
        install(wanted),
      ].join("\n"),
    // An exclusion needs no plug-in, unlike versionlock, and covers every repository.
    hold: (names) => ({ files: [{ path: settingsFile, content: (present) => withExclusions(present, names) }] }),
    proxyFile: ({ proxy }) => ({
      path: settingsFile,
      content: (present) => withBlock(present, "proxy", proxy ? proxySettings(proxy) : [], endOfMain),
      mode: proxy?.user ? "600" : undefined,
    }),
    keyTools: { curl: "curl", gpg: "gnupg2" },
  };
}

export const dnf = manager(
  "dnf",
  "/etc/dnf/dnf.conf",
  (wanted) => `dnf -y --disableexcludes=all --setopt=install_weak_deps=False install ${join(wanted.map(spec))}`,
);

// yum's `install` never goes back a version, so another version is taken off first. Images and containers stay.
export const yum = manager("yum", "/etc/yum.conf", (wanted) =>
  [
    ...wanted
      .filter(({ version }) => version)
      .map(
        (one) =>
          `if rpm --quiet -q ${join([one.name])} && ! rpm --quiet -q ${join([spec(one)])}; then rpm -e --nodeps ${join([one.name])}; fi`,
      ),
    `yum -y --disableexcludes=all --setopt=obsoletes=0 install ${join(wanted.map(spec))}`,
  ].join("\n"),
);

/** The last of a repeated key wins, so our blocks close the [main] section. */
function endOfMain(lines: string[]): number {
  const main = lines.findIndex((line) => line.trim() === "[main]");
  return lines.findIndex((line, index) => index > main && line.startsWith("["));
}

function withExclusions(present: string, names: string[]): string {
  const others = withoutBlock(present, "hold");
  const main = others.slice(0, endOfMain(others) < 0 ? undefined : endOfMain(others));
  const [, key = "exclude", theirs = ""] =
    main.map((line) => /^(exclude|excludepkgs)\s*=(.*)/.exec(line)).findLast(Boolean) ?? [];
  const all = new Set([...words(theirs.replaceAll(",", " ")), ...names]);
  return withBlock(present, "hold", [`${key}=${[...all].join(" ")}`], endOfMain);
}

function proxySettings(proxy: ProxyPlan): string[] {
  const settings = Object.entries({
    proxy: proxyUrl({ url: proxy.url, noProxy: [] }),
    proxy_username: proxy.user,
    proxy_password: proxy.password && reveal(proxy.password),
  }).flatMap(([key, value]) => (value ? `${key}=${value}` : []));
  if (!settings.some((line) => /[\r\n]|^\w+=\s|\s$/.test(line))) return settings;
  const message =
    "The proxy's user or password has a line break, or a space at one end, which dnf and yum cannot be given.";
  throw refusal("proxy.credentials", message, "Use another.");
}
