import { Pkcs10CertificateRequest, SubjectAlternativeNameExtension } from "@peculiar/x509";
import { isSubset } from "es-toolkit";
import { z } from "zod";
import { clusterNodes, type Plan } from "../../contracts/plan.js";
import type { KubernetesApi } from "../../kubernetes/api.js";
import { secondsSince } from "../../kubernetes/leases.js";

const REQUESTS = "/apis/certificates.k8s.io/v1/certificatesigningrequests";
const BOOTSTRAPPER = "system:serviceaccount:openshift-machine-config-operator:node-bootstrapper";
const SIGNERS = { client: "kubernetes.io/kube-apiserver-client-kubelet", serving: "kubernetes.io/kubelet-serving" };
const KEY_USAGES = ["digital signature", "key encipherment"];

const requestSchema = z.looseObject({
  metadata: z.looseObject({ name: z.string(), creationTimestamp: z.string() }),
  spec: z.looseObject({
    request: z.string(),
    signerName: z.string(),
    username: z.string().default(""),
    usages: z.array(z.string()).default([]),
  }),
  status: z.looseObject({ conditions: z.array(z.unknown()).default([]) }).prefault({}),
});
export type SigningRequest = z.output<typeof requestSchema>;

export interface PendingRequest {
  name: string;
  kind: "client" | "serving";
  ageSeconds: number;
  /** Present only if it is exactly what that node's kubelet would ask for. */
  node?: string;
}

/** Those of kubelets that are neither approved nor denied. */
export async function pendingRequests(api: KubernetesApi, plan: Plan, signal: AbortSignal): Promise<PendingRequest[]> {
  const { items, now } = await api.list(REQUESTS, requestSchema, signal);
  return items.filter(isPending).map((request) => ({
    name: request.metadata.name,
    kind: request.spec.signerName === SIGNERS.client ? "client" : "serving",
    ageSeconds: secondsSince(request.metadata.creationTimestamp, now) ?? 0,
    node: nodeOf(request, plan),
  }));
}

/** Judges the request again as it is now. The API refuses the change if it has been replaced since. */
export async function approveIfOurs(api: KubernetesApi, plan: Plan, name: string): Promise<void> {
  const request = await api.get(`${REQUESTS}/${name}`, requestSchema);
  if (!isPending(request) || !nodeOf(request, plan)) return;
  const approved = {
    type: "Approved",
    status: "True",
    reason: "LabwrightRepair",
    message: "It is from a node of the lab.",
  };
  await api.put(`${REQUESTS}/${name}/approval`, { ...request, status: { conditions: [approved] } });
}

function isPending({ spec, status }: SigningRequest): boolean {
  return status.conditions.length === 0 && Object.values(SIGNERS).includes(spec.signerName);
}

export function nodeOf({ spec }: Pick<SigningRequest, "spec">, plan: Plan): string | undefined {
  const asked = readRequest(spec.request);
  return clusterNodes(plan).find(({ name, address, internalAddress }) => {
    const identity = `system:node:${name}`;
    if (asked?.commonNames.join() !== identity || asked.groups.join() !== "system:nodes") return false;
    const isClient = spec.signerName === SIGNERS.client;
    const senders = isClient ? [identity, BOOTSTRAPPER] : [identity];
    const names = isClient
      ? []
      : [`dns ${name}`, `dns ${name}.${plan.network.domain}`, `ip ${address}`, `ip ${internalAddress}`];
    const usages = [...KEY_USAGES, isClient ? "client auth" : "server auth"];
    return senders.includes(spec.username) && isSubset(names, asked.names) && isSubset(usages, spec.usages);
  })?.name;
}

function readRequest(encoded: string): { commonNames: string[]; groups: string[]; names: string[] } | undefined {
  try {
    const { subjectName, extensions } = new Pkcs10CertificateRequest(Buffer.from(encoded, "base64").toString());
    const names = extensions.flatMap((one) => (one instanceof SubjectAlternativeNameExtension ? one.names.items : []));
    return {
      commonNames: subjectName.getField("CN"),
      groups: subjectName.getField("O"),
      names: names.map(({ type, value }) => `${type} ${value}`),
    };
  } catch {
    return undefined;
  }
}
