import type { Fleet } from "../distros/distro.js";
import { withHosts } from "../host/hosts.js";

/** Connects on demand, and disconnects when `work` ends. */
export function withFleet<T>(
  { plan, machines, endpoints }: Omit<Fleet, "hosts">,
  work: (fleet: Fleet) => Promise<T>,
): Promise<T> {
  return withHosts(machines, (hosts) => work({ plan, machines, endpoints, hosts }));
}
