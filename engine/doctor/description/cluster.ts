import { z } from "zod";
import { kubernetesOf } from "../../catalogue.js";
import type { Plan } from "../../contracts/plan.js";
import { PROBE_LABEL } from "../../gates/probe/manifests.js";
import type { KubernetesApi } from "../../kubernetes/api.js";
import { attempt, isFailure } from "../../kubernetes/observation.js";
import { pluralOf } from "../../kubernetes/paths.js";
import { isOwnNamespace, labels } from "../../kubernetes/pods.js";
import { isServed } from "../../kubernetes/served.js";
import { keyOf, type Item, type Part } from "./description.js";
import { describeObject } from "./objects.js";

const [CORE, APPS, RBAC] = ["/api/v1", "/apis/apps/v1", "/apis/rbac.authorization.k8s.io/v1"];
const [ADMISSION, NETWORKING] = ["/apis/admissionregistration.k8s.io/v1", "/apis/networking.k8s.io/v1"];

/** By kind, the API group that serves it. */
const OF_CLUSTER = {
  ...{ Node: CORE, Namespace: CORE, ClusterRole: RBAC, ClusterRoleBinding: RBAC, IngressClass: NETWORKING },
  ...{ MutatingWebhookConfiguration: ADMISSION, ValidatingWebhookConfiguration: ADMISSION },
  ...{ ValidatingAdmissionPolicy: ADMISSION, ValidatingAdmissionPolicyBinding: ADMISSION },
  APIService: "/apis/apiregistration.k8s.io/v1",
  StorageClass: "/apis/storage.k8s.io/v1",
  PriorityClass: "/apis/scheduling.k8s.io/v1",
  FlowSchema: "/apis/flowcontrol.apiserver.k8s.io/v1",
  PriorityLevelConfiguration: "/apis/flowcontrol.apiserver.k8s.io/v1",
};
const OF_NAMESPACES = {
  ...{ Deployment: APPS, DaemonSet: APPS, StatefulSet: APPS, Role: RBAC, RoleBinding: RBAC },
  ...{ Service: CORE, ServiceAccount: CORE, ResourceQuota: CORE, LimitRange: CORE },
  ...{ Ingress: NETWORKING, NetworkPolicy: NETWORKING },
};
/** Users' own are never fetched. */
const PRIVATE = { ConfigMap: CORE, Secret: CORE };
// The records of installers, of leaders and of charts.
const CHANGES_BY_ITSELF =
  /cluster-state$|^sh\.helm\.|-leader$|-lock$|^cattle-controllers|serving$|^serving-cert|-token-[a-z\d]{5}$|^chart-|^rancher-charts-|^helm-operation/;

export const objectSchema = z.looseObject({
  metadata: z.looseObject({ name: z.string(), namespace: z.string().optional(), labels }),
});

/** The cluster's own objects, and all that act on everyone's. Throws if the API does not answer. */
export async function describeCluster(api: KubernetesApi, plan: Plan, signal: AbortSignal): Promise<Part> {
  const { items: namespaces } = await api.list(`${CORE}/namespaces`, objectSchema, signal);
  const own = namespaces.map(({ metadata }) => metadata.name).filter((name) => isOwnNamespace(plan, name));
  const withPrivate = kubernetesOf(plan.cluster.kind)?.ownNamespaces?.many ? ["kube-system"] : own;
  const listings = [
    ...Object.entries({ ...OF_CLUSTER, ...OF_NAMESPACES }).map(([kind, group]) => ({ kind, group, within: "" })),
    ...Object.entries(PRIVATE).flatMap(([kind, group]) =>
      withPrivate.map((name) => ({ kind, group, within: `/namespaces/${name}` })),
    ),
  ];
  const part: Part = { items: {}, unseen: [] };
  const read = async ({ kind, group, within }: (typeof listings)[number]): Promise<void> => {
    const resource = pluralOf(kind);
    const listing =
      isServed(plan, resource) && (await attempt(api.list(`${group}${within}/${resource}`, objectSchema, signal)));
    if (!listing || isFailure(listing)) return void part.unseen.push(keyOf("object", kind));
    for (const object of listing.items) {
      const { name, namespace, labels } = object.metadata;
      const home = kind === "Namespace" ? name : namespace;
      const isOurs = home === undefined || own.includes(home) || (kind === "Service" && name === "kubernetes");
      if (!isOurs || PROBE_LABEL in labels || (kind in PRIVATE && CHANGES_BY_ITSELF.test(name))) continue;
      const path = `${group}${namespace ? `/namespaces/${namespace}` : ""}/${resource}/${name}`;
      const item: Item = { ...describeObject(kind, object), path };
      part.items[keyOf("object", `${kind} ${namespace ? `${namespace}/` : ""}${name}`)] = item;
    }
  };
  await Promise.all(listings.map(read));
  return part;
}
