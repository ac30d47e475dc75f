import type { z } from "zod";
import type { NodeGroup, PortRule, Size } from "./plan.js";

/** A place in the lab's settings, such as `["nodes", 1, "address"]`. */
export type Path = (string | number)[];

/** A mistake in the lab's settings, before it is traced to a line. */
export interface Finding {
  path: Path;
  message: string;
  fix: string;
}

/** An installer's own settings. */
export type Settings = Record<string, unknown>;

/** What a target that brings its own images has for one distro. */
export interface Supply {
  /** The only exact Kubernetes versions that there are images for. */
  versions: string[];
  probeImage: string;
  /** Installer settings that select those images. The user's are merged over them. */
  settings(lab: {
    name: string;
    version: string;
    gateway: string;
    dns: string[];
    ingressRole: "worker" | "infra";
  }): Settings;
}

export type TargetNetwork =
  /** The target makes the network, and a gateway on it. */
  | { kind: "own"; defaultSubnet: string }
  /** The target puts new machines on a network whose subnet and gateway the user names. */
  | { kind: "joined" }
  /** The machines have their addresses already. */
  | { kind: "given" };

export interface TargetDescription {
  kind: string;
  /** The keys beside `kind`. One whose name ends in `File` is a path, and reaches the plan absolute. */
  settings: z.ZodObject;
  network: TargetNetwork;
  can: {
    /** Nodes may reach each other on a second address. */
    internalAddresses: boolean;
    /** Machines may be given a MAC address, and get their address from a DHCP reservation. */
    dhcp: boolean;
    /** Nodes may have an SSH port, user and keys of their own. */
    nodeLogins: boolean;
    /** Machines may start empty, and boot an ISO. */
    bootMedia?: boolean;
  };
  /** Keys of its settings that only a lab whose machines boot an ISO may leave out. */
  cloneSettings?: string[];
  defaultOs: string;
  defaultSize: Size;
  /** Present if machines boot from the target's own images, which limits the lab to what those hold. */
  images?: { systems: string[]; docker: string[]; distros: Record<string, Supply> };
}

export interface Release {
  /** The Kubernetes version, such as `1.30.3`. */
  version: string;
  /** The installer's name for it. */
  name: string;
  /** Why it cannot be installed although the installer knows it, as a phrase that follows the version. */
  unavailable?: string;
}

export interface KubernetesDescription {
  defaultVersion: string;
  /** Oldest first. */
  releases: Release[];
  /** The Docker series, such as `26.1`, that a Kubernetes version runs on. Absent if it needs no Docker. */
  dockerSeries?(version: string): string[];
  /** A cluster needs a node in each of these. */
  needs: NodeGroup[];
  smallestNode: Size;
  ports(settings: Settings): PortRule[];
  clusterDomain(settings: Settings): string;
  /** Paths in the findings start inside the settings. `version` is absent if the lab names none that exists. */
  checkSettings(settings: Settings, version: string | undefined): Finding[];
  /** The user's settings over those that a target supplies. */
  mergeSettings(supplied: Settings, own: Settings): Settings;
  /** The same settings, with every path on the workstation passed through `resolve`. */
  resolvePaths(settings: Settings, resolve: (path: string) => string): Settings;
}

export interface DistroDescription {
  kind: string;
  /** Absent if it installs no cluster. */
  kubernetes?: KubernetesDescription;
}

export interface SystemDescription {
  name: string;
  /** The exact Docker versions that its repositories hold, oldest first. */
  docker: string[];
}

/** All that a plan is made from, besides the lab's settings. */
export interface Catalogue {
  targets: TargetDescription[];
  distros: DistroDescription[];
  systems: SystemDescription[];
  defaults: { target: string; distro: string; docker: string };
}
