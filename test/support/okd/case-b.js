// Founding case B. kubelet's race cannot be injected, so the new pod waits for a folder that is not there.
import { isReady } from "./cluster.js";
import { image, RESOURCES, REVISION } from "./layout.js";
import { caseBObjects, healthyObjects, secondsAgo } from "./objects.js";
import { ETCD_MANIFEST, etcdPod } from "./static-pods.js";
import { until } from "./until.js";

const NAMESPACE = "openshift-etcd";
const NEW_REVISION = REVISION + 1;
const STUCK_SECONDS = 420;
const CRASHING = { name: "etcd-health-monitor", command: ["bash", "-c", "echo 'health check failed'; exit 1"] };

/** Returns a function that undoes it. One member is down at a time, so that the cluster keeps its quorum. */
export async function stageCaseB(cluster) {
  const [looping, stuck] = cluster.nodes;
  const installer = `installer-${NEW_REVISION}-${stuck.host.name}`;

  await replaceEtcd(cluster, looping, { sidecars: [CRASHING] }, ({ status }) => {
    const stateOf = (name) => status.containerStatuses.find((container) => container.name === name);
    return stateOf("etcd").ready && stateOf(CRASHING.name).restartCount > 0;
  });
  await stuck.run(`rm -rf ${RESOURCES}/etcd-pod-${NEW_REVISION}`);
  await replaceEtcd(cluster, stuck, { revision: NEW_REVISION }, () => true);
  await until("the installer pod", () => addFinishedInstaller(cluster, installer, stuck.host.name));
  const faulty = caseBObjects(cluster.facts, STUCK_SECONDS);
  await until("the status of etcd", () => cluster.writeStatus(faulty));

  return async function undo() {
    for (const node of [stuck, looping]) await replaceEtcd(cluster, node, {}, isReady);
    const wasChanged = ({ kind, metadata }) =>
      faulty.some((one) => one.kind === kind && one.metadata.name === metadata.name);
    await until("the status of etcd", () => cluster.writeStatus(healthyObjects(cluster.facts).filter(wasChanged)));
    await cluster.kubectl(["delete", "pod", installer, `--namespace=${NAMESPACE}`, "--ignore-not-found"]);
  };
}

/** Returns once the API shows the new pod, and that pod `fits`. */
async function replaceEtcd(cluster, node, changes, fits) {
  const manifest = etcdPod(
    node.host,
    cluster.nodes.map(({ host }) => host),
    changes,
  );
  await node.run(`cat >/etc/kubernetes/next && mv /etc/kubernetes/next ${ETCD_MANIFEST}`, [], {
    input: JSON.stringify(manifest),
  });
  const shapeOf = ({ metadata, spec }) => `${metadata.labels.revision} ${spec.containers.length}`;
  await until(`the etcd pod of ${node.host.name}`, async () => {
    const pod = await cluster.get("pod", `etcd-${node.host.name}`, `--namespace=${NAMESPACE}`);
    return shapeOf(pod) === shapeOf(manifest) && fits(pod);
  });
}

/** A pod that really ran would have finished just now. This one is given its past first, and its node afterwards. */
async function addFinishedInstaller(cluster, name, nodeName) {
  const metadata = { name, namespace: NAMESPACE, labels: { app: "installer" } };
  const container = { name: "installer", image: image("busybox:1") };
  const spec = { schedulerName: "none", restartPolicy: "Never", containers: [container] };
  const [startedAt, finishedAt] = [secondsAgo(STUCK_SECONDS + 35), secondsAgo(STUCK_SECONDS)];
  const state = { terminated: { exitCode: 0, reason: "Completed", startedAt, finishedAt } };
  const containerStatuses = [{ ...container, imageID: "", ready: false, restartCount: 0, state }];
  const patch = JSON.stringify({ status: { phase: "Succeeded", startTime: startedAt, containerStatuses } });
  const binding = { apiVersion: "v1", kind: "Binding", metadata, target: { kind: "Node", name: nodeName } };

  await cluster.kubectl(["delete", "pod", name, `--namespace=${NAMESPACE}`, "--ignore-not-found"]);
  await cluster.apply([{ apiVersion: "v1", kind: "Pod", metadata, spec }]);
  await cluster.kubectl(["patch", "pod", name, `--namespace=${NAMESPACE}`, "--subresource=status", `--patch=${patch}`]);
  return cluster.kubectl(["create", "--filename=-"], { input: JSON.stringify(binding) });
}
