import { yum } from "../packages/dnf.js";
import { redhatFamily } from "./redhat-family.js";
import type { System } from "./system.js";

export const centos7: System = {
  ...redhatFamily({
    name: "centos-7",
    id: "centos",
    version: "7",
    stockFiles: ["CentOS-*.repo"],
    // Docker needs container-selinux, which is in extras.
    repositories: Object.fromEntries(["os", "updates", "extras"].map((part) => [part, `7.9.2009/${part}/$basearch`])),
    key: "RPM-GPG-KEY-CentOS-7",
  }),
  packages: yum,
  archive: "https://vault.centos.org",
  ownDocker: { version: "1.13.1", packages: ["docker"] },
};
