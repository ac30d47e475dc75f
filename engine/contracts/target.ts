import { LabError, outage } from "./error.js";
import type { Context } from "./events.js";
import type { Login, Machine } from "./host.js";
import type { NetworkPlan, NodePlan, Plan } from "./plan.js";

/** What everything that we create carries. Nothing without it is ever deleted. */
export interface LabLabels {
  /** Random, and new for each life of a lab. */
  labId: string;
  lab: string;
  owner: string;
  /** An ISO 8601 time. */
  expires?: string;
  /** The ID of the class that the lab is a seat of. */
  class?: string;
}

/** Where the workstation reaches a lab that it cannot dial directly, each as `host:port`. */
export interface Endpoints {
  api?: string;
  http?: string;
  https?: string;
}

/** OpenSSH formats. */
export interface KeyPair {
  privateKey: string;
  publicKey: string;
}

/** What a lab's machines share, such as a network and its gateway, or a folder. */
export interface Site {
  bastion?: Login;
  endpoints: Endpoints;
  /** The target's own notes for making machines here. Plain JSON, and no secrets. */
  details?: Record<string, unknown>;
}

export interface SiteRequest<Settings> {
  plan: Plan<Settings>;
  /** The key that logs in, and the host key of a bastion if the site needs one. */
  loginKey: KeyPair;
  hostKey: KeyPair;
}

/** Holds nothing about other nodes, so that growing a lab leaves its machines alone. */
export interface MachineRequest {
  node: NodePlan;
  os: string;
  network: NetworkPlan;
  site: Site;
  loginKey: KeyPair;
  hostKey: KeyPair;
  /** The machine starts empty and boots the lab's ISO, whose system lets `loginKey` in as `user` and has its own host key. */
  media?: { user: string };
}

/** Holds the one ISO of a lab whose installer brings its own system. The ISO is secret. */
export interface MediaStore {
  /** The way to the machines' network, if the workstation has none of its own. */
  bastion?: Login;
  /** Replaces what is there. */
  put(file: string, context: Context): Promise<void>;
  isThere(context: Context): Promise<boolean>;
  /** Takes it out of the machines, which keep running, and deletes it. */
  remove(context: Context): Promise<void>;
}

export interface MachineStatus {
  name: string;
  instanceId: string;
  running: boolean;
}

export interface Power {
  /** SSH may not answer yet. Throws if the machine is gone. */
  start(node: string, context: Context): Promise<void>;
  /** Asks the guest first, if need be through `machine`. Succeeds on a machine that is off or gone. */
  stop(node: string, context: Context, machine?: Machine): Promise<void>;
}

/** Copies of the machines' disks. Those of one checkpoint share an ID. */
export interface CheckpointStore {
  /** It freezes running machines by itself. Otherwise they must be off while they are saved. */
  live: boolean;
  /** Present where a machine can be saved with its memory, while it is suspended. `Power.start` resumes it. */
  suspend?(node: string, context: Context): Promise<void>;
  /** Throws, having changed nothing, unless there are the room and the rights for one more. */
  verify(nodes: string[], context: Context, withMemory?: boolean): Promise<void>;
  save(id: string, nodes: string[], context: Context): Promise<void>;
  list(context: Context): Promise<{ id: string; node: string }[]>;
  /** Leaves the machines off or suspended, with the instance IDs that they had. */
  revert(id: string, nodes: string[], context: Context): Promise<void>;
  /** Succeeds on what is gone, or was only begun. */
  remove(id: string, context: Context): Promise<void>;
}

/**
 * Where one lab's machines come from. Every method is safe to kill and to repeat: the `ensure` methods adopt what
 * carries the lab's ID, and the removing ones succeed on what is already gone and need no living guest.
 */
export interface Target<Settings = Record<string, unknown>> {
  /**
   * Present where the lab runs on the workstation. Throws if that cannot carry a new lab. It comes before anything is
   * downloaded, built or stored, so it takes seconds and leaves nothing.
   */
  checkWorkstation?(plan: Plan<Settings>, context: Context): Promise<void>;
  /** Throws, having created nothing, if the lab cannot work here. Machines that the lab already has are allowed for. */
  verify(plan: Plan<Settings>, context: Context): Promise<void>;
  /** Present where the machines are there before the lab is. Makes no connection, and pins nothing. */
  givenMachines?(plan: Plan<Settings>): Promise<Machine[]>;
  /** Present where machines can boot an ISO. */
  media?: MediaStore;
  /** What concerns all machines at once, when they are there. */
  placement?: {
    /** `before` is the plan that was last applied. */
    apply(plan: Plan<Settings>, before: Plan<Settings> | undefined, context: Context): Promise<void>;
    /** What `apply` would have to repair, a phrase each. */
    inspect(plan: Plan<Settings>, context: Context): Promise<string[]>;
  };
  /** These three are absent where the machines are not ours, and the last where no lab can expire. */
  power?: Power;
  checkpoints?: CheckpointStore;
  setExpiry?(expires: string, context: Context): Promise<void>;
  ensureSite(request: SiteRequest<Settings>, context: Context): Promise<Site>;
  /** What `ensureSite` would have to repair, a phrase each. */
  inspectSite(site: Site, context: Context): Promise<string[]>;
  /** Creates the machine, or repairs it, and leaves it powered on. SSH may not answer yet. */
  ensureMachine(request: MachineRequest, context: Context): Promise<Machine>;
  /** What `ensureMachine` would have to repair, a phrase each; undefined if the machine is gone. */
  inspectMachine(request: MachineRequest, context: Context): Promise<string[] | undefined>;
  destroyMachine(name: string, context: Context): Promise<void>;
  list(context: Context): Promise<MachineStatus[]>;
  /** Removes the site and all else that carries the lab's ID. */
  sweep(context: Context): Promise<void>;
  /** Ends logins and connections. */
  close(): Promise<void>;
}

/** Does no I/O: a target connects on first use. */
export type OpenTarget<Settings = Record<string, unknown>> = (settings: Settings, mark: LabLabels) => Target<Settings>;

export function machineGone(node: string): LabError {
  return outage("machine.gone", `The machine ${node} is gone.`, "Run `labwright up`, which builds it again.", node);
}
