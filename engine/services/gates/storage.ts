import { z } from "zod";
import { excerpt } from "../../contracts/phrases.js";
import type { Gate } from "../../gates/gate.js";
import { COLLECTIONS, CONFINED, NAMESPACE, runAs, type Manifest } from "../../gates/probe/manifests.js";
import { podSchema } from "../../gates/probe/pod-status.js";
import { fail, pass } from "../../gates/verdicts.js";
import { labels } from "../../kubernetes/pods.js";
import { extraMetadata } from "./extra.js";

const DEFAULT_CLASS = "storageclass.kubernetes.io/is-default-class";
const SCRIPTS = {
  writer: 'printf %s "$0" >/data/new && mv /data/new /data/nonce',
  reader: "until [ -e /data/nonce ]; do sleep 0.1; done; cat /data/nonce >/dev/termination-log",
};

const classSchema = z.object({ metadata: z.object({ name: z.string(), annotations: labels }) });
const claimSchema = z.object({ status: z.object({ phase: z.string() }) });
const eventSchema = z.object({
  involvedObject: z.object({ name: z.string().default("") }),
  message: z.string().default(""),
});

export interface StorageObservation {
  /** Absent where there is no default one. */
  storageClass?: string;
  isBound?: boolean;
  /** Whether the second pod has read what the first wrote. */
  hasRead?: boolean;
  /** The newest event of the claim or its pods. */
  said?: string;
}

export const storageVolume: Gate<StorageObservation> = {
  id: "storage.volume",
  needs: ["api.ready", "nodes.ready"],
  settleSeconds: 45,

  async observe({ fleet, api, probe }, signal) {
    const { items: classes } = await api.list("/apis/storage.k8s.io/v1/storageclasses", classSchema, signal);
    const storageClass = classes.find(({ metadata }) => metadata.annotations[DEFAULT_CLASS] === "true")?.metadata.name;
    if (!storageClass) return {};
    const claim = extraMetadata(probe, "volume");
    const request = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Mi" } } };
    await probe.ensure(COLLECTIONS.claims, {
      apiVersion: "v1",
      kind: "PersistentVolumeClaim",
      metadata: claim,
      spec: request,
    });
    const pod = (part: keyof typeof SCRIPTS): Manifest => {
      const command = ["sh", "-c", SCRIPTS[part], probe.nonce];
      const container = {
        name: part,
        image: fleet.plan.gates.image,
        imagePullPolicy: "IfNotPresent",
        command,
        securityContext: CONFINED,
      };
      const spec = {
        ...{ restartPolicy: "Never", terminationGracePeriodSeconds: 0, automountServiceAccountToken: false },
        tolerations: [{ operator: "Exists", effect: "NoSchedule" }],
        securityContext: { ...runAs(), fsGroup: 65534 },
        volumes: [{ name: "data", persistentVolumeClaim: { claimName: claim.name } }],
        containers: [{ ...container, volumeMounts: [{ name: "data", mountPath: "/data" }] }],
      };
      return { apiVersion: "v1", kind: "Pod", metadata: extraMetadata(probe, part), spec };
    };
    await Promise.all([probe.ensure(COLLECTIONS.pods, pod("writer")), probe.ensure(COLLECTIONS.pods, pod("reader"))]);

    const reader = await api.get(`${COLLECTIONS.pods}/${pod("reader").metadata.name}`, podSchema, signal);
    if (reader.status.containerStatuses[0]?.state.terminated?.message === probe.nonce)
      return { storageClass, hasRead: true };
    const isBound =
      (await api.get(`${COLLECTIONS.claims}/${claim.name}`, claimSchema, signal)).status.phase === "Bound";
    const name = isBound ? pod("reader").metadata.name : claim.name;
    const { items } = await api.list(
      `/api/v1/namespaces/${NAMESPACE}/events?fieldSelector=involvedObject.name%3D${name}`,
      eventSchema,
      signal,
    );
    return { storageClass, isBound, said: items.at(-1)?.message };
  },

  judge({ storageClass, isBound, hasRead, said }) {
    if (hasRead) return pass(`A second pod reads what a first wrote to a volume of ${storageClass}`);
    if (!storageClass)
      return {
        ...fail([], "There is no default storage class", "Run `labwright up`, which puts it back."),
        final: true,
      };
    const problem = isBound
      ? "A pod does not read what another wrote to its volume"
      : `A claim of ${storageClass} gets no volume`;
    return fail(
      [],
      `${problem}${said ? ` (${excerpt(said)})` : ""}`,
      "Read the log of the provisioner in kube-system.",
    );
  },
};
