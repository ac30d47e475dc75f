import { withHosts } from "../host/hosts.js";
import type { Paced } from "../host/pace.js";
import type { Fleet, Lab } from "./lab.js";

/** Connects on demand, and disconnects when `work` ends. */
export function withFleet<T>({ plan, machines, endpoints }: Lab, work: (fleet: Fleet) => Promise<T>): Promise<T> {
  return withHosts(machines, (hosts) => work({ plan, machines, endpoints, hosts }));
}

/** Follows whichever node is slowest at the time. */
export function slowestOf({ machines, hosts }: Fleet): Paced {
  return {
    get answerSeconds() {
      return machines.reduce((most, { name }) => Math.max(most, hosts.get(name).answerSeconds ?? 0), 0);
    },
  };
}
