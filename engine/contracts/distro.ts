import type { Anatomy, ClientFiles } from "./anatomy.js";
import type { Context } from "./events.js";
import type { Hosts, Machine } from "./host.js";
import type { Plan } from "./plan.js";
import type { Endpoints } from "./target.js";

/** A planned lab whose machines exist. */
export interface Fleet {
  plan: Plan;
  machines: Machine[];
  hosts: Hosts;
  endpoints: Endpoints;
}

/** Both are secret. */
export interface Installation {
  /** The installer's own state, opaque to everything but the distro. */
  state: string;
  kubeconfig: string;
}

/** Where an etcd node keeps the files that a client needs. */
export interface EtcdAccess extends ClientFiles {
  port: number;
}

export interface InstallRequest {
  /** From `createIdentity`. */
  identity: string;
  /** The state that the last finished install returned. */
  previous?: string;
  /** Called once, and only if the installer has to run. It throws to keep it from running. */
  preflight?(): Promise<void>;
}

export interface Distro {
  etcd: EtcdAccess;
  anatomy: Anatomy;
  /** Gets the installer onto the workstation, so that a missing one is named before anything is created. */
  prepare(context: Context): Promise<void>;
  /** Makes the cluster's CA and keys without deploying them, so that they are stored before any node trusts them. */
  createIdentity(plan: Plan, context: Context): Promise<string>;
  /** Installs the cluster, or brings it in line with the plan and with rebuilt machines. Safe to kill and to repeat. */
  install(fleet: Fleet, request: InstallRequest, context: Context): Promise<Installation>;
  /** What `install` would have to mend, a phrase each. Nodes that cannot be reached are left to the gates. */
  inspect(fleet: Fleet, context: Context): Promise<string[]>;
  /** Takes the cluster off the nodes that answer, and leaves them fit for another install. */
  remove(fleet: Fleet, context: Context): Promise<void>;
  /** Every image that the lab pulls. */
  images(plan: Plan, context: Context): Promise<string[]>;
}
