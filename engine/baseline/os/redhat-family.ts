import { ownFile } from "../blocks.js";
import { dnf } from "../packages/dnf.js";
import type { Routes } from "../packages/manager.js";
import { bypassesProxy } from "../../workstation/proxy.js";
import type { System } from "./system.js";

interface Release {
  name: string;
  id: string;
  version: string;
  /** Patterns for the system's own files in /etc/yum.repos.d. */
  stockFiles: string[];
  /** Each repository's path on a mirror, by name. */
  repositories: Record<string, string>;
  /** In /etc/pki/rpm-gpg. */
  key: string;
}

const DOCKER_KEY = "/etc/pki/rpm-gpg/RPM-GPG-KEY-docker";

export function redhatFamily({ name, id, version, stockFiles, repositories, key }: Release): System {
  return {
    name,
    release: { id, version },
    family: "redhat",
    packages: dnf,
    firewall: "firewalld",
    sshUnit: "sshd",
    chrony: { standard: true, unit: "chronyd", file: "/etc/chrony.conf" },
    sources: {
      stockFiles: stockFiles.map((pattern) => `/etc/yum.repos.d/${pattern}`),
      file: "/etc/yum.repos.d/labwright-mirror.repo",
      render: (mirror, routes) =>
        ownFile(
          Object.entries(repositories).flatMap(([part, path]) =>
            section(`labwright-${part}`, `${mirror.replace(/\/+$/, "")}/${path}`, `/etc/pki/rpm-gpg/${key}`, routes),
          ),
        ),
    },
    dockerRepository: {
      // This folder serves Rocky and Alma too, and goes back further than `rhel`.
      folder: "centos",
      fingerprint: "060A61C51B558A7F742B77AAC52FEB6B621E9F35",
      keyFile: DOCKER_KEY,
      file: "/etc/yum.repos.d/docker-ce.repo",
      render: (url, routes) =>
        ownFile(section("docker-ce-stable", `${url}/${version}/$basearch/stable`, DOCKER_KEY, routes)),
      clearOthers: [
        "for file in $(grep -lsxF '[docker-ce-stable]' /etc/yum.repos.d/*.repo | grep -v /docker-ce.repo); do",
        '  mv "$file" "$file.disabled"',
        "done",
      ].join("\n"),
    },
    dockerConflicts: ["docker", "docker-client", "docker-common", "docker-engine", "podman-docker", "runc"],
  };
}

/** The layout that CentOS Stream and its rebuilds share. */
export function baseAndAppStream(folder: string): Record<string, string> {
  return { baseos: `${folder}/BaseOS/$basearch/os`, appstream: `${folder}/AppStream/$basearch/os` };
}

function section(id: string, url: string, keyFile: string, { proxy }: Routes): string[] {
  const direct = proxy && bypassesProxy(url, proxy) ? ["proxy=_none_"] : [];
  return [`[${id}]`, `name=${id}`, `baseurl=${url}`, "enabled=1", "gpgcheck=1", `gpgkey=file://${keyFile}`, ...direct];
}
