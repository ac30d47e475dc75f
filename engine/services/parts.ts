// What each service is made of, as Kubernetes objects in kube-system.
import { PROGRAMS } from "../host/node-program.js";

export const NAMESPACE = "kube-system";
const RBAC = "rbac.authorization.k8s.io";

export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace?: string; labels?: Record<string, string>; annotations?: Record<string, string> };
  [field: string]: unknown;
}

/** How a pod gets its program: in its own image, or from the node, in an image that the node has. */
export interface Supply {
  image: string;
  /** The nodes that have the program, where it does not come in the image. */
  onNodes?: string[];
}

export interface PodParts {
  container: Record<string, unknown> & { volumeMounts?: object[] };
  volumes?: object[];
  more?: object;
}

export function named(name: string): KubeObject["metadata"] {
  return { name, namespace: NAMESPACE };
}

/** Each rule is its groups, its resources and its verbs, in words. */
export function account(name: string, rules: [groups: string, resources: string, verbs: string][]): KubeObject[] {
  const role = `labwright:${name}`;
  const listed = rules.map(([groups, resources, verbs]) => ({
    apiGroups: groups.split(" "),
    resources: resources.split(" "),
    verbs: verbs.split(" "),
  }));
  return [
    { apiVersion: "v1", kind: "ServiceAccount", metadata: named(name) },
    { apiVersion: `${RBAC}/v1`, kind: "ClusterRole", metadata: { name: role }, rules: listed },
    binding(role, name, "ClusterRole", role),
  ];
}

/** A Role is bound within the namespace. */
export function binding(name: string, accountName: string, kind: "Role" | "ClusterRole", role: string): KubeObject {
  return {
    apiVersion: `${RBAC}/v1`,
    kind: `${kind}Binding`,
    metadata: kind === "Role" ? named(name) : { name },
    roleRef: { apiGroup: RBAC, kind, name: role },
    subjects: [{ kind: "ServiceAccount", ...named(accountName) }],
  };
}

export function workload(
  kind: "Deployment" | "DaemonSet",
  name: string,
  supply: Supply,
  { container, volumes = [], more }: PodParts,
): KubeObject {
  const labels = { "k8s-app": name };
  const nodes = { matchExpressions: [{ key: "kubernetes.io/hostname", operator: "In", values: supply.onNodes }] };
  const fromNode = supply.onNodes && {
    volume: { name: "programs", hostPath: { path: PROGRAMS } },
    mount: { name: "programs", mountPath: PROGRAMS, readOnly: true },
    affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [nodes] } } },
  };
  const spec = {
    serviceAccountName: name,
    priorityClassName: kind === "DaemonSet" ? "system-node-critical" : "system-cluster-critical",
    tolerations: [{ operator: "Exists", ...(kind === "Deployment" && { effect: "NoSchedule" }) }],
    terminationGracePeriodSeconds: 2,
    affinity: fromNode?.affinity,
    volumes: [...volumes, ...(fromNode ? [fromNode.volume] : [])],
    containers: [
      {
        name,
        image: supply.image,
        ...container,
        volumeMounts: [...(container.volumeMounts ?? []), ...(fromNode ? [fromNode.mount] : [])],
      },
    ],
    ...more,
  };
  const template = { metadata: { labels }, spec };
  return {
    apiVersion: "apps/v1",
    kind,
    metadata: { ...named(name), labels },
    spec: { ...(kind === "Deployment" && { replicas: 1 }), selector: { matchLabels: labels }, template },
  };
}

/** `inImage` is the command in the program's own image. */
export function commandOf({ onNodes }: Supply, program: string, inImage = program): string[] {
  return [onNodes ? `${PROGRAMS}/${program}` : inImage];
}

export function fieldVariable(name: string, fieldPath: string): object {
  return { name, valueFrom: { fieldRef: { fieldPath } } };
}
