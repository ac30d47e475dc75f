import { z } from "zod";
import type { KubernetesApi } from "../../kubernetes/api.js";
import { secondsSince } from "../../kubernetes/leases.js";
import { attempt, type Failure } from "../../kubernetes/observation.js";
import type { DistroDoctor, MediaMaker } from "../distro.js";
import { lookUpFromNodes } from "./gates/dns-records.js";
import { listOperators, type Operator, readRollout, type Rollout } from "./operators.js";
import { lookUpRecords, type RecordsEvidence, takenVips } from "./records.js";
import { signingRepairs } from "./repairs.js";
import { type PendingRequest, pendingRequests } from "./signing-requests.js";

declare module "../../doctor/evidence/evidence.js" {
  interface Evidence {
    records?: RecordsEvidence | Failure;
  }
  interface ClusterEvidence {
    operators?: OperatorEvidence | Failure;
    requests?: PendingRequest[] | Failure;
  }
}

export interface OperatorEvidence {
  all: Operator[];
  etcd: Rollout;
  /** The pods that have written a revision of etcd's manifest, and how long ago. */
  installers: { node: string; revision: number; ageSeconds: number }[];
}

const INSTALLERS = "/api/v1/namespaces/openshift-etcd/pods?labelSelector=app%3Dinstaller";
const ended = z.object({ terminated: z.object({ finishedAt: z.string().nullish() }).optional() });
const installerSchema = z.object({
  metadata: z.object({ name: z.string() }),
  spec: z.object({ nodeName: z.string().default("") }),
  status: z.object({ phase: z.string(), containerStatuses: z.array(z.object({ state: ended })).default([]) }),
});

export const doctor: DistroDoctor = {
  observe: async (fleet, signal) => ({ records: { lookups: await lookUpFromNodes(fleet, signal), taken: [] } }),
  async observeCluster(api, plan, signal) {
    const [operators, requests] = await Promise.all([
      attempt(observeOperators(api, signal)),
      attempt(pendingRequests(api, plan, signal)),
    ]);
    return { operators, requests };
  },
  repairs: signingRepairs,
};

export const observeSite: MediaMaker["observeSite"] = async (plan, { from, hasMachines }, signal) => {
  const [lookups, taken] = await Promise.all([
    lookUpRecords(plan, from, signal),
    hasMachines ? [] : takenVips(plan, from, signal),
  ]);
  return { records: { lookups, taken } };
};

async function observeOperators(api: KubernetesApi, signal: AbortSignal): Promise<OperatorEvidence> {
  const [{ operators }, etcd, { items, now }] = await Promise.all([
    listOperators(api, signal),
    readRollout(api, "etcds", signal),
    api.list(INSTALLERS, installerSchema, signal),
  ]);
  const installers = items
    .filter(({ status }) => status.phase === "Succeeded")
    .map(({ metadata, spec, status }) => ({
      node: spec.nodeName,
      revision: Number(/^installer-(\d+)/.exec(metadata.name)?.[1] ?? 0),
      ageSeconds: secondsSince(status.containerStatuses[0]?.state.terminated?.finishedAt, now) ?? 0,
    }));
  return { all: operators, etcd, installers };
}
