// What general code knows of a distro. It plans by the description, and the rest loads only when it is used.
import type { z } from "zod";
import type { DistroDescription } from "../contracts/description.js";
import type { Context } from "../contracts/events.js";
import type { Host, Machine } from "../contracts/host.js";
import type { NodeLayout } from "../contracts/node-layout.js";
import type { Plan } from "../contracts/plan.js";
import type { CauseSet } from "../doctor/cause.js";
import type { ClusterEvidence, Evidence } from "../doctor/evidence/evidence.js";
import type { Case, Repair } from "../doctor/repairs/repair.js";
import type { DistroGates } from "../gates/gate.js";
import type { Exporter, Importer } from "../import/conversion.js";
import type { KubernetesApi } from "../kubernetes/api.js";
import type { EtcdAccess } from "../kubernetes/etcd.js";
import type { Fleet, Lab } from "../lab/lab.js";

/** The last three need no installer and no node, so each loads by itself. */
export interface DistroEntry<Options extends z.ZodRawShape = z.ZodRawShape> extends DistroDescription<Options> {
  load?(): Promise<{ distro: Distro }>;
  loadCauses?(): Promise<{ causes: CauseSet }>;
  loadImporter?(): Promise<{ importer: Importer }>;
  loadExporter?(): Promise<{ exporter: Exporter }>;
}

export interface Distro extends Capabilities {
  install: Installer;
  /** Takes the cluster off the nodes that answer, and leaves them fit for another install. */
  remove(fleet: Fleet, context: Context): Promise<void>;
  /** How the gates and the doctor reach its etcd, and find its services and files. */
  connect: { etcd: EtcdAccess; layout: NodeLayout };
}

interface Capabilities {
  media?: MediaMaker;
  snapshots?: Snapshots;
  certificates?: Certificates;
  /** Runs before an install that changes the version, where the installer saves nothing itself. */
  beforeUpgrade?(lab: Lab, installed: Plan, context: Context): Promise<void>;
  byHand?: ByHand;
  /** The identity of a running cluster that the lab takes over, if it does. Throws unless the plan describes it. */
  stateToAdopt?(plan: Plan): string | undefined;
  logins?(plan: Plan, identity: string): ConsoleLogin[];
  gates?: DistroGates;
  doctor?: DistroDoctor;
}

interface Installer {
  /** Gets the installer and its secrets, so that a missing one is named before anything is created. */
  prepare(plan: Plan, context: Context): Promise<void>;
  /** Makes the cluster's CA and keys without deploying them, so that they are stored before any node trusts them. */
  createIdentity(plan: Plan, context: Context): Promise<string>;
  /** Present where the identity already holds the administrator's credentials. */
  kubeconfigAhead?(identity: string, lab: Pick<Fleet, "plan" | "endpoints">): string;
  /** Installs the cluster, or brings it in line with the plan and with rebuilt machines. Safe to kill and to repeat. */
  run(fleet: Fleet, request: InstallRequest, context: Context): Promise<Installation>;
  /** What `run` would have to repair, a phrase each. Nodes that cannot be reached are left to the gates. */
  inspect(fleet: InstalledFleet, context: Context): Promise<string[]>;
  /** Every image that the lab pulls. */
  images(plan: Plan, context: Context): Promise<string[]>;
  /** Present where that list also has the images of plugins that the lab does not use. */
  usedImages?(plan: Plan, context: Context): Promise<string[]>;
  /** It gives the nodes their labels and taints. Otherwise they are set through the API. */
  labelsNodes?: boolean;
}

export interface DistroDoctor {
  /** More evidence for its causes, from the nodes and from the API. */
  observe(fleet: Fleet, signal: AbortSignal): Promise<Partial<Evidence>>;
  observeCluster(api: KubernetesApi, plan: Plan, signal: AbortSignal): Promise<Partial<ClusterEvidence>>;
  repairs(found: Case): Repair[];
}

/** All of it is secret. */
export interface Installation {
  /** The installer's own state, opaque to everything but the distro. */
  state: string;
  kubeconfig: string;
  /** The machines with their host keys, where those came into being with the install. */
  pinned?: Machine[];
}

export interface Proof {
  kubeconfig: string;
  /** IDs. The gates that these need run too. */
  gates: string[];
  /** The nodes that are there so far, if not all. */
  nodes?: string[];
  /** From the last progress. By default, as long as the lab's gates may take. */
  timeoutSeconds?: number;
}

/** A node that the cluster is to let go. */
export interface Departure {
  name: string;
  /** Where its etcd member listens, if it has one. */
  address: string;
  /** The machine has been replaced, so there is nothing to drain or to clean. */
  rebuilt: boolean;
}

export interface InstallRequest {
  /** From `createIdentity`. */
  identity: string;
  /** The state that the last finished install returned. */
  previous?: string;
  /** The machines have gone back to a checkpoint since then, so what they hold counts. */
  rewound?: boolean;
  /** Called once, and only if the installer has to run. It throws to keep it from running. */
  preflight?(): Promise<void>;
  /** Uninstalls a node that has left the plan. Otherwise that happens after the install. */
  release: (node: string, context: Context) => Promise<void>;
  /** Drains the nodes, takes them out of etcd one at a time, and uninstalls them. `members` are those that stay. */
  dismiss(members: Fleet, kubeconfig: string, departures: Departure[], context: Context): Promise<void>;
  /** For gates between the phases of an install. Throws unless they pass in time. */
  prove(proof: Proof, context: Context): Promise<void>;
}

export interface MediaRequest {
  plan: Plan;
  /** To be let in on every node. */
  publicKey: string;
  /** Makes a Linux machine that lasts as long as `work`. */
  withHelper<T>(context: Context, work: (host: Host) => Promise<T>): Promise<T>;
  /** Hands the ISO to the target. */
  deliver(file: string, context: Context): Promise<void>;
}

/** For a distro whose machines boot an ISO. */
export interface MediaMaker {
  /** The account that the ISO's system has. */
  user: string;
  /** Returns the cluster's identity, which is in the ISO. */
  build(request: MediaRequest, context: Context): Promise<string>;
  /** Whether an ISO built now would hold other settings. */
  differs(identity: string, plan: Plan): boolean;
  /** Whether it is too old to start an install from. */
  isOld(identity: string): boolean;
  /** Evidence of the network, asked from the workstation or a bastion. Once there are machines, the lab's addresses are in use. */
  observeSite(plan: Plan, site: { from?: Host; hasMachines: boolean }, signal: AbortSignal): Promise<Partial<Evidence>>;
}

export interface ConsoleLogin {
  user: string;
  password: string;
  admin: boolean;
}

export interface EtcdSnapshot {
  name: string;
  /** An ISO 8601 time. */
  savedAt: string;
  bytes: number;
  /** Those that hold a whole copy. */
  nodes: string[];
}

/** A fleet with the state that its last install returned. */
export type InstalledFleet = Fleet & { state: string };

/** Each change throws unless its effect has been seen on every node. It leaves the installer's new state on the nodes. */
export interface Snapshots {
  /** Oldest first. */
  list(fleet: Fleet, context: Context): Promise<EtcdSnapshot[]>;
  save(fleet: InstalledFleet, name: string, context: Context): Promise<EtcdSnapshot>;
  restore(fleet: InstalledFleet, name: string, context: Context): Promise<void>;
}

export interface Certificates {
  /** Those whose certificates can be rotated alone. */
  services: string[];
  /** With no services, all of them. Returns the names of the new certificates. */
  rotate(fleet: InstalledFleet, services: string[], context: Context): Promise<string[]>;
}

/** For a lab whose student runs the installer. */
export interface ByHand {
  /** The name of the installer's own file, and the command that reads it. */
  file: string;
  command: string;
  /** That file's text. `saveKey` returns the path of a private key that it has written. */
  render(fleet: Fleet, saveKey: (name: string, key: string) => string, context: Context): Promise<string>;
  /** From the installer's state. Undefined until it has built a cluster. */
  kubeconfigIn(state: string, lab: Pick<Fleet, "plan" | "endpoints">): string | undefined;
}
