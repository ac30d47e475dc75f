import { ownFile } from "../blocks.js";
import { apt } from "../packages/apt.js";
import type { System } from "./system.js";

interface Release {
  id: "debian" | "ubuntu";
  version: string;
  codename: string;
  /** What a mirror of the archive holds for this release. */
  suites: string[];
  components: string;
}

const KEY_FILE = "/etc/apt/keyrings/docker.asc";
const LISTS = "/etc/apt/sources.list.d";

export function debianFamily({ id, version, codename, suites, components }: Release): System {
  return {
    name: `${id}-${version}`,
    release: { id, version },
    family: "debian",
    packages: apt,
    firewall: "ufw",
    sshUnit: "ssh",
    chrony: { standard: false, unit: "chrony", file: "/etc/chrony/chrony.conf" },
    sources: {
      stockFiles: ["/etc/apt/sources.list", `${LISTS}/${id}.sources`],
      file: `${LISTS}/labwright-mirror.list`,
      render: (mirror) => ownFile(suites.map((suite) => `deb ${mirror} ${suite} ${components}`)),
    },
    dockerRepository: {
      folder: id,
      fingerprint: "9DC858229FC7DD38854AE2D88D81803C0EBFCD88",
      keyFile: KEY_FILE,
      file: `${LISTS}/docker.list`,
      render: (url) => ownFile([`deb [signed-by=${KEY_FILE}] ${url} ${codename} stable`]),
      // apt refuses to work when two entries give one repository different keys.
      clearOthers: [
        `for file in $(grep -ls '^[^#]*download\\.docker\\.com' /etc/apt/sources.list ${LISTS}/*.list); do`,
        `  sed -i '/^[^#]*download\\.docker\\.com/s/^/# /' "$file"`,
        "done",
        `if [ -e ${LISTS}/docker.sources ]; then mv ${LISTS}/docker.sources ${LISTS}/docker.sources.disabled; fi`,
      ].join("\n"),
    },
    dockerConflicts: [
      ...["docker.io", "docker-cli", "docker-buildx", "docker-compose", "docker-compose-v2"],
      ...["podman-docker", "containerd", "runc"],
    ],
  };
}

export function ubuntu(version: string, codename: string): System {
  const suites = [codename, `${codename}-updates`, `${codename}-security`];
  return debianFamily({ id: "ubuntu", version, codename, suites, components: "main universe" });
}
