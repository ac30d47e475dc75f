import type { Registration } from "../../contracts/addons.js";
import type { Check, CheckResult } from "../../contracts/check.js";
import { excerpt } from "../../contracts/phrases.js";
import type { Plan } from "../../contracts/plan.js";
import { isTurnedOff } from "../../gates/runner.js";
import { fail, pass } from "../../gates/verdicts.js";
import type { Fleet } from "../../lab/lab.js";
import { clusterSchema, stateOf, withRemoteRancher } from "../rancher/client.js";

export const clusterIsActive: Check<
  { fleet: Fleet; registration: Registration },
  { url: string; name: string; state: string; why?: string }
> = {
  id: "api.registration",
  needs: [],
  async observe({ fleet, registration: { access, clusterId } }, signal) {
    const cluster = await withRemoteRancher(fleet, access, signal, (rancher) =>
      rancher.get(`/v3/clusters/${clusterId}`, clusterSchema),
    );
    return {
      url: access.url,
      name: cluster.name,
      state: stateOf(cluster),
      why: cluster.transitioningMessage || undefined,
    };
  },
  judge({ url, name, state, why }) {
    if (state === "active") return pass(`The cluster ${name} is active in ${url}`);
    return fail(
      [],
      `The cluster ${name} is ${state || "of no state"} in ${url}, expected active${why ? ` (${excerpt(why)})` : ""}`,
      `Read \`labwright kubectl -- -n cattle-system logs deployment/cattle-cluster-agent\`. Pods must resolve and reach ${url}.`,
    );
  },
};

/** For a lab whose `up` has not got as far as that. */
export function unregistered({ addons, gates }: Plan): CheckResult[] {
  const { id } = clusterIsActive;
  if (!addons?.register || isTurnedOff(id, gates.skip)) return [];
  return [{ id, ...fail([], "The cluster's registration has not finished", "Run `labwright up`, which carries on.") }];
}
