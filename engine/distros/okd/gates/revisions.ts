// OKD 4 rolls its static pods out node by node. Their own resources tell of trouble minutes before the operators do.
import { z } from "zod";
import { count } from "../../../contracts/phrases.js";
import { nodesIn } from "../../../contracts/plan.js";
import type { Gate } from "../../../gates/gate.js";
import { fail, failOn, faultsOf, pass } from "../../../gates/verdicts.js";
import { describeCondition, readRollout, type Rollout, unhealthyMembers } from "../operators.js";

const podSchema = z.object({
  metadata: z.object({ name: z.string(), labels: z.object({ revision: z.string().optional() }).prefault({}) }),
  status: z.object({ conditions: z.array(z.object({ type: z.string(), status: z.string() })).default([]) }),
});

export interface RevisionsObservation {
  rollout: Rollout;
  /** The static pod of each planned node, where the API shows one. */
  nodes: { node: string; pod?: { revision?: string; ready: boolean } }[];
}

export const etcdRevisions = revisionsGate("etcd.revisions", "etcds", "etcd");
export const apiRevisions = revisionsGate("api.revisions", "kubeapiservers", "kube-apiserver");

function revisionsGate(id: string, kind: "etcds" | "kubeapiservers", app: string): Gate<RevisionsObservation> {
  const fix = `Wait if a rollout is under way. Else look at the pods of openshift-${app}, and run \`labwright doctor\`.`;
  return {
    id,
    needs: [],
    cheap: true,

    async observe({ fleet, api }, signal) {
      const [rollout, { items }] = await Promise.all([
        readRollout(api, kind, signal),
        api.list(`/api/v1/namespaces/openshift-${app}/pods`, podSchema, signal),
      ]);
      const nodes = nodesIn(fleet.plan, "controlplane").map(({ name }) => {
        const found = items.find(({ metadata }) => metadata.name === `${app}-${name}`);
        const ready =
          found?.status.conditions.some(({ type, status }) => type === "Ready" && status === "True") ?? false;
        return { node: name, pod: found && { revision: found.metadata.labels.revision, ready } };
      });
      return { rollout, nodes };
    },

    judge({ rollout, nodes }) {
      const { conditions, latestAvailableRevision: latest, nodeStatuses } = rollout;
      const degraded = conditions.filter(({ type, status }) => type.endsWith("Degraded") && status === "True");
      const members = degraded.find(({ type }) => type === "EtcdMembersDegraded");
      if (members) return fail(unhealthyMembers(rollout), describeCondition(members), fix);

      const faults = faultsOf(nodes, ({ node, pod }) => {
        const status = nodeStatuses.find(({ nodeName }) => nodeName === node);
        if (!status) return `the operator knows no ${app} there`;
        if (status.targetRevision)
          return `${app} is on its way from revision ${status.currentRevision} to ${status.targetRevision}`;
        if (!latest || status.currentRevision !== latest)
          return `${app} is at revision ${status.currentRevision}, and the latest is ${latest}`;
        if (pod?.revision !== String(latest)) return `there is no ${app} pod of revision ${latest}`;
        return pod.ready ? undefined : `the ${app} pod is not Ready`;
      });
      if (faults.length > 0) return failOn(faults, fix);
      if (nodeStatuses.length !== nodes.length) {
        return fail(
          [],
          `The operator runs ${app} on ${count(nodeStatuses.length, "node")}, expected ${nodes.length}`,
          fix,
        );
      }
      if (degraded[0]) return fail([], describeCondition(degraded[0]), fix);
      return pass(`${count(nodes.length, `${app} pod`)} Ready at revision ${latest}`);
    },
  };
}
