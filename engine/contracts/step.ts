import type { Context } from "./events.js";
import type { Host } from "./host.js";

/** A piece of a node's set-up. Preview, drift and repair all come from the inspecting half. */
export interface Step {
  id: string;
  /** Changes nothing. Returns what differs from the plan, a phrase each. */
  inspect(host: Host, context: Context): Promise<string[]>;
  /** Safe to kill and to repeat. */
  apply(host: Host, context: Context): Promise<void>;
  /** The fix where it still differs after `apply`, if that has a likelier reason than another program's doing. */
  lastResort?: string;
}
