import { z } from "zod";
import type { KubernetesApi } from "../../kubernetes/api.js";
import { secondsSince } from "../../kubernetes/leases.js";
import { listOperators, readRollout } from "./operators.js";
import type { OperatorEvidence } from "../../doctor/evidence/evidence.js";

const INSTALLERS = "/api/v1/namespaces/openshift-etcd/pods?labelSelector=app%3Dinstaller";
const ended = z.object({ terminated: z.object({ finishedAt: z.string().nullish() }).optional() });
const installerSchema = z.object({
  metadata: z.object({ name: z.string() }),
  spec: z.object({ nodeName: z.string().default("") }),
  status: z.object({ phase: z.string(), containerStatuses: z.array(z.object({ state: ended })).default([]) }),
});

export async function observeOperators(api: KubernetesApi, signal: AbortSignal): Promise<OperatorEvidence> {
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
