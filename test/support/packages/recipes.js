// Debian 13 guests that present another os-release and have that family's real package manager and firewall.
import { readFileSync } from "node:fs";
import { quote } from "shlex";

export const USER = "trainer@corp";
export const PROXY_PASSWORD = `pr0xy p@ss:"w/rd#'$HOME%41`;
export const REGISTRY_PASSWORD = "reg1stry p@ss";
export const MIRROR = "mirror.corp.test";
export const REGISTRY = "registry.corp.test:5000";

const KIT = "/usr/lib/stand-in-packages";

function scripts(...names) {
  const read = (name) => readFileSync(new URL(name, import.meta.url), "utf8");
  return Object.fromEntries(names.map((name) => [`${KIT}/${name}`, { content: read(name), mode: 0o755 }]));
}

export function osRelease(id, version, name) {
  return `ID="${id}"\nVERSION_ID="${version}"\nPRETTY_NAME="${name}"\n`;
}

function presenting(...release) {
  return [
    `${KIT}/keep-docker.sh`,
    `rm /etc/os-release; printf %s ${quote(osRelease(...release))} >/etc/os-release`,
    "rm -rf /etc/apt/sources.list /etc/apt/sources.list.d/* /var/lib/apt/lists/*",
  ];
}

const REMOVE_DEBIANS_DOCKER = "dpkg --remove --force-depends docker.io docker-cli containerd runc";

/** As Ubuntu is after `apt install docker.io`. */
export const stockUbuntu = {
  name: "ubuntu-24.04-stock",
  packages: ["gpg", "busybox-static"],
  files: scripts("keep-docker.sh", "make-packages.sh"),
  script: ["set -e", ...presenting("ubuntu", "24.04", "Ubuntu 24.04 LTS")].join("\n"),
};

/** With ufw and docker-ce 26.1.4, so a lab with `os: ubuntu-24.04` needs no repository. */
export const ubuntu = {
  ...stockUbuntu,
  name: "ubuntu-24.04",
  script: [
    stockUbuntu.script,
    `${KIT}/make-packages.sh deb 24.04~noble ${KIT}/debs`,
    REMOVE_DEBIANS_DOCKER,
    `dpkg --install ${KIT}/debs/*_26.1.4-* ${KIT}/debs/containerd.io_1.*`,
  ].join("\n"),
};

/** With dnf, firewalld running and docker-ce 26.1.4, so a lab with `os: rocky-9` needs no repository. */
export const rocky = {
  name: "rocky-9",
  packages: ["gpg", "busybox-static", "dnf", "rpm", "firewalld", "network-manager", "chrony", "ethtool"],
  files: scripts("keep-docker.sh", "make-packages.sh"),
  script: [
    "set -e",
    ...presenting("rocky", "9.4", "Rocky Linux 9.4"),
    "mkdir -p /etc/rpm /etc/yum.repos.d /etc/dnf; echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros.dbpath",
    // This plug-in is newer than Rocky's rpm, and cannot work while an image is built.
    "rm /usr/lib/rpm/macros.d/macros.transaction_unshare",
    String.raw`printf '[main]\ngpgcheck=1\nbest=True\n' >/etc/dnf/dnf.conf`,
    `${KIT}/make-packages.sh rpm 9 ${KIT}/rpms`,
    REMOVE_DEBIANS_DOCKER,
    "dpkg --purge ufw",
    `cd ${KIT}/rpms; rpm -i system/system-release-* system/sudo-* system/firewalld-* *-26.1.4-* containerd.io-1.*`,
    "dockerd --version",
    "systemctl unmask docker.service docker.socket containerd.service; systemctl enable docker containerd firewalld",
    // The guest sets its own address at boot.
    "systemctl disable NetworkManager NetworkManager-wait-online",
    // Only a test that poses as a VM runs chrony, from a unit of its own.
    "systemctl disable chrony; rm /usr/lib/systemd/system/chrony*",
  ].join("\n"),
};

const serverSettings = {
  NAMES: `${MIRROR} ${REGISTRY.split(":")[0]} download.docker.com`,
  USER_NAME: USER,
  PROXY_PASSWORD,
  REGISTRY_PASSWORD,
};

export const server = {
  name: "package-server",
  packages: [
    ...["nginx-light", "squid", "docker-registry", "apache2-utils", "openssl", "busybox-static"],
    ...["gpg", "gpg-agent", "apt-utils", "dpkg-repack", "rpm", "createrepo-c"],
  ],
  files: scripts("keep-docker.sh", "make-packages.sh", "make-server.sh"),
  script: [
    ...Object.entries(serverSettings).map(([name, value]) => `export ${name}=${quote(value)}`),
    `${KIT}/make-server.sh`,
  ].join("\n"),
};
