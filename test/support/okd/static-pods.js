// The control plane, under the names that OKD's operators give its pods, containers and files.
import { ETCD_CA, ETCD_CERTS, etcdCertificate, image, PIECES, RESOURCES, REVISION } from "./layout.js";

export const ETCD_MANIFEST = "/etc/kubernetes/manifests/etcd-pod.yaml";

const KUBERNETES_IMAGE = image("kubernetes:v1.30.3-rancher1");
const ETCD_IMAGE = image("etcd:v3.5.16");
const POD_CERTS = "/etc/kubernetes/static-pod-certs";
// Longer than the default, since three control planes share two cores.
const ELECTION = ["--leader-elect-lease-duration=30s", "--leader-elect-renew-deadline=25s"];

export function staticPodFiles(host, members) {
  const file = (name, pod) => [`/etc/kubernetes/manifests/${name}-pod.yaml`, JSON.stringify(pod)];
  return Object.fromEntries([
    file("etcd", etcdPod(host, members)),
    file("kube-apiserver", apiServerPod()),
    file("kube-controller-manager", controllerManagerPod()),
    file("kube-scheduler", schedulerPod()),
  ]);
}

export function etcdPod(host, members, { revision = REVISION, sidecars = [] } = {}) {
  const client = `${POD_CERTS}/${etcdCertificate("peer", host.name)}`;
  const variables = {
    ETCDCTL_API: "3",
    ETCDCTL_CACERT: `${POD_CERTS}/${ETCD_CA}.crt`,
    ETCDCTL_CERT: `${client}.crt`,
    ETCDCTL_KEY: `${client}.key`,
    ETCDCTL_ENDPOINTS: members.map(({ address }) => `https://${address}:2379`).join(","),
  };
  const etcdctl = {
    name: "etcdctl",
    command: ["bash", "-c", "trap exit TERM; sleep infinity & wait"],
    env: Object.entries(variables).map(([name, value]) => ({ name, value })),
  };
  const listening = ["--listen-client-urls=https://0.0.0.0:2379", "--listen-metrics-urls=http://0.0.0.0:9980"];
  const etcd = {
    name: "etcd",
    command: [`${PIECES}/etcd`, ...listening, "--heartbeat-interval=250", "--election-timeout=2500"],
    readinessProbe: readiness(9980, "HTTP"),
  };
  return staticPod({
    name: "etcd",
    namespace: "openshift-etcd",
    labels: { app: "etcd", etcd: "true", "k8s-app": "etcd", revision: String(revision) },
    containers: [etcdctl, etcd, ...sidecars].map((container) => ({ image: ETCD_IMAGE, ...container })),
    mounts: [
      ["data-dir", "/var/lib/etcd"],
      ["cert-dir", ETCD_CERTS, POD_CERTS],
      ["resource-dir", `${RESOURCES}/etcd-pod-${revision}`, "/etc/kubernetes/revision", "Directory"],
    ],
  });
}

function apiServerPod() {
  const command = [`${PIECES}/api-server`, "--kubelet-certificate-authority=/etc/kubernetes/kubelet-ca.crt"];
  return staticPod({
    name: "kube-apiserver",
    namespace: "openshift-kube-apiserver",
    labels: { app: "openshift-kube-apiserver", apiserver: "true" },
    containers: [{ name: "kube-apiserver", command, readinessProbe: readiness(6443, "HTTPS") }],
    mounts: [["kubelet-ca", "/etc/kubernetes/kubelet-ca.crt"]],
  });
}

function controllerManagerPod() {
  return staticPod({
    name: "kube-controller-manager",
    namespace: "openshift-kube-controller-manager",
    labels: { app: "kube-controller-manager" },
    containers: [{ name: "kube-controller-manager", command: [`${PIECES}/controller-manager`, ...ELECTION] }],
  });
}

function schedulerPod() {
  const name = "openshift-kube-scheduler";
  const command = [`${PIECES}/scheduler`, ...ELECTION, `--leader-elect-resource-namespace=${name}`];
  return staticPod({ name, namespace: name, labels: { app: name }, containers: [{ name: "kube-scheduler", command }] });
}

function readiness(port, scheme) {
  return { httpGet: { path: "/readyz", port, scheme }, periodSeconds: 2, timeoutSeconds: 10 };
}

/** A mount is `[name, hostPath, pathInPod, type]`, of which the last two are optional. */
function staticPod({ name, namespace, labels, containers, mounts = [] }) {
  const all = [["pieces", PIECES], ["settings", "/etc/small-cluster.conf"], ["resources", RESOURCES], ...mounts];
  const volumeMounts = all.map(([name, path, mountPath = path]) => ({ name, mountPath }));
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name, namespace, labels: { revision: String(REVISION), ...labels } },
    spec: {
      hostNetwork: true,
      priorityClassName: "system-node-critical",
      tolerations: [{ operator: "Exists" }],
      volumes: all.map(([name, path, , type]) => ({ name, hostPath: { path, type } })),
      containers: containers.map((container) => ({ image: KUBERNETES_IMAGE, volumeMounts, ...container })),
    },
  };
}
