import { setTimeout as sleep } from "node:timers/promises";
import { uniq } from "es-toolkit";
import { openApi } from "../../kubernetes/api.js";
import { approveIfOurs, pendingRequests } from "./signing-requests.js";
import { isFailure } from "../../kubernetes/observation.js";
import { progress } from "../../contracts/events.js";
import { stretch } from "../../host/pace.js";
import type { Case, Repair } from "../../doctor/repairs/repair.js";

const SECOND_REQUEST_SECONDS = 45;

export function signingRepairs({ lab: { kubeconfig }, evidence: { cluster } }: Case): Repair[] {
  const pending = !cluster || isFailure(cluster) || isFailure(cluster.requests) ? [] : (cluster.requests ?? []);
  const ours = pending.flatMap(({ node, ...request }) => (node ? [{ ...request, node }] : []));
  if (kubeconfig === undefined || ours.length === 0) return [];
  const nodes = uniq(ours.map(({ node }) => node)).sort();
  const repair: Repair = {
    id: "certificate-requests",
    nodes,
    title: `Approve the kubelet certificates of ${nodes.join(", ")}`,
    details: [
      ...ours.map(({ name, kind, node }) => `${name} is for the ${kind} certificate of ${node}`),
      ...pending
        .filter(({ node }) => !node)
        .map(({ name }) => `${name} is not from a node of the lab, and stays pending`),
    ],
    async apply(fleet, context) {
      const { signal } = context;
      const api = openApi(fleet, kubeconfig);
      // A kubelet asks for its serving certificate only once it has the other, and only if that one has expired too.
      const awaited = new Set(ours.filter(({ kind }) => kind === "client").map(({ node }) => node));
      try {
        for (
          const until = performance.now() + SECOND_REQUEST_SECONDS * 1000 * stretch();
          ;
          await sleep(1000, undefined, { signal })
        ) {
          for (const { name, kind, node = "" } of await pendingRequests(api, fleet.plan, signal)) {
            if (!nodes.includes(node)) continue;
            await approveIfOurs(api, fleet.plan, name);
            if (kind === "serving") awaited.delete(node);
          }
          if (awaited.size === 0 || performance.now() > until) return;
          progress(context, `waiting for ${[...awaited].join(", ")} to ask for a serving certificate`);
        }
      } finally {
        api.close();
      }
    },
  };
  return [repair];
}
