import { uniq } from "es-toolkit";
import { progress } from "../../contracts/events.js";
import type { Case, Repair } from "../../doctor/repairs/repair.js";
import { stretch } from "../../host/pace.js";
import { poll } from "../../host/poll.js";
import { openApi } from "../../kubernetes/api.js";
import { isFailure } from "../../kubernetes/observation.js";
import { approveIfOurs, pendingRequests } from "./signing-requests.js";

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
      await poll({ seconds: SECOND_REQUEST_SECONDS * stretch(), everyMs: 1000, signal }, async () => {
        for (const { name, kind, node = "" } of await pendingRequests(api, fleet.plan, signal)) {
          if (!nodes.includes(node)) continue;
          await approveIfOurs(api, fleet.plan, name);
          if (kind === "serving") awaited.delete(node);
        }
        if (awaited.size > 0)
          progress(context, `waiting for ${[...awaited].join(", ")} to ask for a serving certificate`);
        return awaited.size === 0;
      }).finally(() => api.close());
    },
  };
  return [repair];
}
