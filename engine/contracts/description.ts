import type { z } from "zod";
import type { OpenInventory } from "./inventory.js";
import type {
  ClusterPlan,
  HostNeed,
  IngressPorts,
  NetworkPlan,
  NodeGroup,
  Plan,
  PortRule,
  Role,
  Size,
} from "./plan.js";
import type { ServiceName } from "./services.js";
import type { OpenTarget } from "./target.js";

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
export interface BundledImages {
  /** The only exact Kubernetes versions that there are images for. Absent where the distro brings its own. */
  versions?: string[];
  probeImage?: string;
  /** Installer settings that select those images. The user's are merged over them. */
  settings(lab: {
    name: string;
    version: string;
    gateway: string;
    dns: string[];
    ingressRole: "worker" | "infra";
    ingressPorts: IngressPorts;
  }): Settings;
}

export interface TargetImages {
  systems: string[];
  docker: string[];
  distros: Record<string, BundledImages>;
  /** The nodes pull the cluster's images, as on any other target. */
  arePulled?: boolean;
}

export interface FoundNetwork {
  subnet: string;
  /** It answers DNS too. */
  gateway: string;
}

export type TargetNetwork =
  /** The target makes the network, and a gateway on it. */
  | { kind: "own"; defaultSubnet: string }
  /** The target puts new machines on a network whose subnet and gateway the user names. */
  | { kind: "joined" }
  /** The target puts new machines on a network of the workstation. `find` reads a file, before planning begins. */
  | { kind: "found"; name: string; find(settings: Settings): FoundNetwork | undefined }
  /** The machines have their addresses already. */
  | { kind: "given" };

export interface TargetDescription {
  kind: string;
  /** The keys beside `kind`. One whose name ends in `File` is a path, and reaches the plan absolute. */
  settings: z.ZodObject;
  network: TargetNetwork;
  load(): Promise<{ open: OpenTarget<never> }>;
  /** Present where all labs of a place can be seen at once. */
  loadInventory?(): Promise<{ open: OpenInventory<never> }>;
  can: {
    /** Nodes may reach each other on a second address. */
    internalAddresses: boolean;
    /** Machines may be given a MAC address, and get their address from a DHCP reservation. */
    dhcp: boolean;
    /** Nodes may have an SSH port, user and keys of their own. */
    nodeLogins: boolean;
    /** Machines may start empty, and boot an ISO. */
    bootMedia?: boolean;
    extraDisks?: boolean;
    /** Its `Target` has a `placement`. */
    placement?: boolean;
  };
  /** Keys of its settings that only a lab whose machines boot an ISO may leave out. */
  cloneSettings?: string[];
  /** Keys of the network that a machine takes at its first boot, so that a change of one rebuilds it. */
  firstBootNetwork?: ("dhcp" | "gateway")[];
  /** Keys of its settings that say where the machines are looked for. */
  placeSettings?: string[];
  /** The workstation reaches the lab only through 127.0.0.1, and the lab's own DNS can answer for a name. */
  onLoopback?: boolean;
  /** A machine's part of a checkpoint stays when the machine goes. */
  keepsCheckpoints?: boolean;
  /** The machines' clocks stand still while the workstation sleeps, and they do not notice. */
  sleepsWithWorkstation?: boolean;
  defaultOs: string;
  defaultSize: Size;
  /** Present if machines boot from the target's own images, which limits the lab to what those hold. */
  images?: TargetImages;
  /** Where its settings choose other images than those. */
  imagesWith?(settings: Settings): TargetImages | undefined;
  /** The nodes are one person's, and reach the network as the workstation does. So a lab has the services by default. */
  isOnWorkstation?: boolean;
}

export interface Release {
  /** The product's version, such as `1.30.3`. */
  version: string;
  /** The minor version of Kubernetes, where the product is not Kubernetes itself. */
  kubernetes?: string;
  /** The installer's name for it. */
  name: string;
  /** Why it cannot be installed although the installer knows it, as a phrase that follows the version. */
  unavailable?: string;
  /** The upstream Pulumi provider of its installer does not know it. */
  beyondUpstream?: boolean;
}

/** Where planning leaves what it has against a lab. `dependsOn` names the other keys that a finding rests on. */
export interface Objections {
  refuse(finding: Finding, ...dependsOn: string[]): void;
  warn(text: string): void;
}

/** `but` follows a sentence on what the machine runs. */
export type Misfit = { path: string; but?: string; fix: string } | { warning: string };

export interface KubernetesDescription<Options extends z.ZodRawShape = z.ZodRawShape> {
  /** What `cluster.version` counts, if not Kubernetes. */
  product?: string;
  defaultVersion: string;
  /** Oldest first. */
  releases: Release[];
  /** A release that is not listed, and can be asked for by its exact name all the same. */
  releaseNamed?(name: string): Release | undefined;
  /** Its own keys of `cluster`, all optional. A key that two distros have must mean the same in both. */
  options?: Options;
  /** The only systems that it runs on, the default first. */
  systems?: string[];
  /** Its machines start empty and boot an ISO, which brings the system. */
  bootsMedia?: boolean;
  /** A student may run its installer. */
  byHand?: boolean;
  /** A node may have another name in Kubernetes than its own. */
  renamesNodes?: boolean;
  /** Present if Rancher runs on it. `lastLine` is the minor version of the last Rancher that does. */
  rancher?: { lastLine?: number };
  /** Why it cannot run, or may not work, on machines of that architecture. */
  onArchitecture?(cluster: ClusterPlan, architecture: string): Misfit | undefined;
  /** Where its own pods are, if not only in the usual namespaces. Its DNS is then not behind a Service of kube-system. */
  ownNamespaces?: { names: RegExp; many?: boolean };
  hostNeeds?: HostNeed[];
  /** Its ingress controller runs on tainted nodes too. */
  tolerant?: boolean;
  /** Defaults for `gates`: the tag of BusyBox, and the seconds to wait. */
  gates?: { busybox?: string; seconds: number };
  defaultRanges?: Pick<NetworkPlan, "pods" | "services">;
  defaultRoles?(place: number, count: number): Role[];
  /** Takes the place of `smallestNode`, and of the target's default size. */
  sizesFor?(roles: Role[], options: Settings): { least: Size; usual: Size };
  /** Checks the plan by the distro's own rules, and adds what follows from them. */
  finishPlan?(plan: Plan, objections: Objections): Plan;
  /** Why a lab cannot go from one plan to the next, as a phrase that follows "cannot". */
  obstacleBetween?(old: Plan, next: Plan): string | undefined;
  /** The same, for what is settled only once the cluster has been installed. */
  obstacleOnceInstalled?(installed: Plan, next: Plan): string | undefined;
  /** The Docker series, such as `26.1`, that a Kubernetes version runs on. Absent if it needs no Docker. */
  dockerSeries?(version: string): string[];
  /** About how many images all its nodes pull from Docker Hub, if any. */
  hubPulls?(plan: Plan): number;
  /** Present if it can have the services. */
  services?: {
    /** Whether it brings that one itself, with these settings. */
    brings(service: ServiceName, settings: Settings): boolean;
    /** Settings that turn its own metrics-server off. */
    withoutMetrics(settings: Settings): Settings;
    /** An image with iptables and ipset that every node has. */
    hostImage?(plan: Plan): string | undefined;
  };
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

export interface DistroDescription<Options extends z.ZodRawShape = z.ZodRawShape> {
  kind: string;
  /** Absent if it installs no cluster. */
  kubernetes?: KubernetesDescription<Options>;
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
