// What runs on the cluster, and the accounts that it runs under.
import { parseAllDocuments } from "yaml";
import { image } from "./layout.js";

export const BOOTSTRAPPER = { namespace: "openshift-machine-config-operator", name: "node-bootstrapper" };

const COREFILE = `.:5353 {
  ready
  kubernetes cluster.local in-addr.arpa {
    fallthrough in-addr.arpa
  }
  forward . /etc/resolv.conf
}
`;
// The cluster version operator holds its lease for 137 s and renews it every 26 s.
const RENEW_LEASE = `trap exit TERM
while :; do
  kube-api /apis/coordination.k8s.io/v1/namespaces/openshift-cluster-version/leases/version -X PATCH -o /dev/null \\
    -H 'Content-Type: application/merge-patch+json' \\
    --data '{"spec": {"renewTime": "'"$(date -u +%FT%T.%6NZ)"'"}}' && pause=26 || pause=1
  sleep $pause & wait
done`;

export const NAMESPACES = `cluster-version config config-managed dns etcd ingress ingress-operator kube-apiserver
  kube-controller-manager kube-scheduler machine-config-operator`
  .split(/\s+/)
  .map((name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name: `openshift-${name}` } }));

function account(metadata, role) {
  const binding = {
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRoleBinding",
    metadata: { name: `${metadata.namespace}-${metadata.name}` },
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: role },
    subjects: [{ kind: "ServiceAccount", ...metadata }],
  };
  return [{ apiVersion: "v1", kind: "ServiceAccount", metadata }, binding];
}

function workload(kind, metadata, labels, pod, rest = {}) {
  const template = { metadata: { labels }, spec: { terminationGracePeriodSeconds: 1, ...pod } };
  return { apiVersion: "apps/v1", kind, metadata, spec: { selector: { matchLabels: labels }, template, ...rest } };
}

/** It may ask for certificates. No role lets the controller manager approve them. */
export function bootstrapper() {
  return account(BOOTSTRAPPER, "system:node-bootstrapper");
}

export function dns(clusterIP) {
  const metadata = { namespace: "openshift-dns", name: "dns-default" };
  const labels = { "dns.operator.openshift.io/daemonset-dns": "default" };
  const ports = [
    { name: "dns", protocol: "UDP", port: 53, targetPort: 5353 },
    { name: "dns-tcp", protocol: "TCP", port: 53, targetPort: 5353 },
  ];
  const container = {
    name: "dns",
    image: image("coredns:1"),
    args: ["-conf", "/etc/coredns/Corefile"],
    volumeMounts: [{ name: "config", mountPath: "/etc/coredns" }],
    readinessProbe: { httpGet: { port: 8181, path: "/ready" }, periodSeconds: 2, timeoutSeconds: 5 },
  };
  return [
    ...account(metadata, "node-network"),
    { apiVersion: "v1", kind: "ConfigMap", metadata, data: { Corefile: COREFILE } },
    { apiVersion: "v1", kind: "Service", metadata, spec: { clusterIP, selector: labels, ports } },
    workload("DaemonSet", metadata, labels, {
      serviceAccountName: metadata.name,
      dnsPolicy: "Default",
      volumes: [{ name: "config", configMap: { name: metadata.name } }],
      containers: [container],
    }),
  ];
}

/** It only renews its lease. Scale it to zero, and the lease goes stale. */
export function versionOperator(holder) {
  const metadata = { namespace: "openshift-cluster-version", name: "cluster-version-operator" };
  const now = new Date().toISOString().replace("Z", "000Z");
  const lease = { holderIdentity: holder, leaseDurationSeconds: 137, acquireTime: now, renewTime: now };
  const pod = {
    hostNetwork: true,
    serviceAccountName: metadata.name,
    containers: [{ name: metadata.name, image: image("tools:v0.1.114"), command: ["bash", "-c", RENEW_LEASE] }],
  };
  return [
    ...account(metadata, "cluster-admin"),
    { apiVersion: "coordination.k8s.io/v1", kind: "Lease", metadata: { ...metadata, name: "version" }, spec: lease },
    workload("Deployment", metadata, { "k8s-app": metadata.name }, pod),
  ];
}

/** Takes what the `router` piece prints, whose DaemonSet becomes OKD's Deployment of two. */
export function routers(manifests, caBundle) {
  const labels = { "ingresscontroller.operator.openshift.io/deployment-ingresscontroller": "default" };
  const apart = [{ topologyKey: "kubernetes.io/hostname", labelSelector: { matchLabels: labels } }];
  const affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: apart } };
  const asDeployment = ({ metadata, spec }) =>
    workload(
      "Deployment",
      { ...metadata, name: "router-default" },
      labels,
      { ...spec.template.spec, affinity },
      { replicas: 2 },
    );
  const objects = parseAllDocuments(manifests).map((document) => document.toJS());
  const metadata = { namespace: "openshift-config-managed", name: "default-ingress-cert" };
  return [
    ...objects.map((object) => (object.kind === "DaemonSet" ? asDeployment(object) : object)),
    { apiVersion: "v1", kind: "ConfigMap", metadata, data: { "ca-bundle.crt": caBundle } },
  ];
}
