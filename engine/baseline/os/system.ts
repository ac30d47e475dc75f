import type { PackageManager, Routes } from "../packages/manager.js";

/** How one operating system does what the steps need. */
export interface System {
  /** As in the lab file. */
  name: string;
  /** `ID` and the start of `VERSION_ID` in /etc/os-release. */
  release: { id: string; version: string };
  /** As cloud-init names it. */
  family: "debian" | "redhat";
  packages: PackageManager;
  /** Also the name of its package. */
  firewall: "ufw" | "firewalld";
  sshUnit: string;
  /** `standard` if it is the system's usual time service. */
  chrony: { standard: boolean; unit: string; file: string };
  sources: {
    /** Shell patterns for the files that name the system's own repositories. */
    stockFiles: string[];
    /** Takes their place when there is a mirror. */
    file: string;
    render: (mirror: string, routes: Routes) => string;
  };
  /** Serves as the mirror, unless the lab names one, for a system whose own repositories are gone. */
  archive?: string;
  dockerRepository: {
    /** Under `linux/` on Docker's server. */
    folder: string;
    fingerprint: string;
    keyFile: string;
    file: string;
    render: (url: string, routes: Routes) => string;
    /** A script that disables other entries for this repository, which would clash with ours. */
    clearOthers: string;
  };
  /** Packages that cannot be installed beside Docker's own. */
  dockerConflicts: string[];
  /** A Docker version that comes from the system's repositories instead. */
  ownDocker?: { version: string; packages: string[] };
}
