// General damage to an object that the installer has applied, or that one of the cluster's own services depends on.
import { setTimeout as sleep } from "node:timers/promises";
import { omit, pick as only } from "es-toolkit";

const RBAC = "/apis/rbac.authorization.k8s.io/v1";
const COLLECTIONS = [
  ...["configmaps", "services", "serviceaccounts"].map((name) => ["/api/v1", name]),
  ...["deployments", "daemonsets"].map((name) => ["/apis/apps/v1", name]),
  ...["clusterroles", "clusterrolebindings"].map((name) => [RBAC, name]),
  ["/apis/networking.k8s.io/v1", "ingressclasses"],
];
const APPLIED = "kubectl.kubernetes.io/last-applied-configuration";
const OF_SERVICES =
  /^system:(kube-scheduler|kube-controller-manager|node-proxier|controller:(deployment|replicaset|daemon-set|endpointslice)-controller)$/;

function leavesOf(value, path = []) {
  if (typeof value !== "object" || value === null) return [path];
  return Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, [...path, key]));
}

function edited(object, { pick, below }) {
  const copy = structuredClone(object);
  const path = pick(leavesOf(omit(object, ["metadata", "apiVersion", "kind", "roleRef"])));
  if (!path) return undefined;
  const [holder, key] = [path.slice(0, -1).reduce((inner, step) => inner[step], copy), path.at(-1)];
  const value = holder[key];
  const lines = String(value).trimEnd().split("\n");
  if (lines.length > 1) holder[key] = `${lines.toSpliced(below(lines.length), 1).join("\n")}\n`;
  else holder[key] = { number: value + 1, boolean: !value, string: `${value}x` }[typeof value];
  return { copy, field: path.join(".") };
}

export async function object(lab, random) {
  const { api, get } = lab;
  const [group, resource] = random.pick(COLLECTIONS);
  const { items, kind } = await get(`${group}/${resource}`);
  const found = random.pick(
    items.filter(({ metadata }) => metadata.annotations?.[APPLIED] || OF_SERVICES.test(metadata.name)),
  );
  const { name, namespace } = found.metadata;
  const collection = `${group}${namespace ? `/namespaces/${namespace}` : ""}/${resource}`;
  const was = {
    ...omit(found, ["status"]),
    metadata: only(found.metadata, ["name", "namespace", "labels", "annotations"]),
  };
  const edit = random.below(2) === 0 && edited(was, random);

  // A pod reads most of its settings once, so those that are named like the object start again.
  async function restartPods() {
    const pods = (await get("/api/v1/pods")).items.filter(({ metadata, spec }) => {
      const word = metadata.name.replace(/^kube-/, "").split("-")[0];
      return name.includes(word) || JSON.stringify(spec.volumes).includes(`"${name}"`);
    });
    for (const { metadata } of pods)
      await api.delete(`/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}?gracePeriodSeconds=1`);
    const isOld = (pod) => pods.some(({ metadata }) => metadata.uid === pod.metadata.uid);
    for (let tries = 0; tries < 30 && (await get("/api/v1/pods")).items.some(isOld); tries++) await sleep(500);
  }
  const put = async (next) => {
    const { resourceVersion } = (await get(`${collection}/${name}`)).metadata;
    await api.put(`${collection}/${name}`, { ...next, metadata: { ...next.metadata, resourceVersion } });
  };
  return {
    title: `${edit ? `edit ${edit.field} of` : "delete"} the ${kind.replace(/List$/, "")} ${name}`,
    names: [
      `${kind.replace(/List$/, "")} ${namespace ? `${namespace}/` : ""}${name}`,
      `${kind.replace(/List$/, "")} ${name}`,
    ],
    async inject() {
      await (edit ? put(edit.copy) : api.delete(`${collection}/${name}`));
      await restartPods();
    },
    async undo() {
      await (edit ? put(was) : api.create(collection, was));
      await restartPods();
    },
  };
}
