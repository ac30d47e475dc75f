import { withHosts } from "../host/hosts.js";
import type { Fleet, Lab } from "./lab.js";

/** Connects on demand, and disconnects when `work` ends. */
export function withFleet<T>({ plan, machines, endpoints }: Lab, work: (fleet: Fleet) => Promise<T>): Promise<T> {
  return withHosts(machines, (hosts) => work({ plan, machines, endpoints, hosts }));
}
