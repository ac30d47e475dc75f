import type { Plan } from "../contracts/plan.js";
import { account, binding, commandOf, fieldVariable, named, workload, type KubeObject, type Supply } from "./parts.js";

const NAME = "local-path-provisioner";
const VOLUMES = "/opt/local-path-provisioner";

export function storageObjects(plan: Plan, supply: Supply): KubeObject[] {
  // It makes and removes each folder with a pod on that node.
  const helper = { name: "helper-pod", image: plan.gates.image, imagePullPolicy: "IfNotPresent" };
  const data = {
    "config.json": JSON.stringify({ nodePathMap: [{ node: "DEFAULT_PATH_FOR_NON_LISTED_NODES", paths: [VOLUMES] }] }),
    setup: 'mkdir -p -m 0777 "${VOL_DIR:?}"',
    teardown: 'rm -rf "${VOL_DIR:?}"',
    "helperPod.yaml": JSON.stringify({
      apiVersion: "v1",
      kind: "Pod",
      metadata: { name: "helper-pod" },
      spec: { containers: [helper] },
    }),
  };
  const container = {
    command: commandOf(supply, NAME),
    args: ["start", "--config=/etc/config/config.json", `--service-account-name=${NAME}`],
    env: [fieldVariable("POD_NAMESPACE", "metadata.namespace")],
    volumeMounts: [{ name: "config", mountPath: "/etc/config" }],
  };
  const rules = [{ apiGroups: [""], resources: ["pods"], verbs: ["create", "delete", "patch", "update"] }];
  return [
    ...account(NAME, [
      ["", "nodes persistentvolumeclaims configmaps pods pods/log", "get list watch"],
      ["", "persistentvolumes", "get list watch create patch update delete"],
      ["", "events", "create patch"],
      ["storage.k8s.io", "storageclasses", "get list watch"],
    ]),
    { apiVersion: "rbac.authorization.k8s.io/v1", kind: "Role", metadata: named(NAME), rules },
    binding(NAME, NAME, "Role", NAME),
    { apiVersion: "v1", kind: "ConfigMap", metadata: named("local-path-config"), data },
    {
      apiVersion: "storage.k8s.io/v1",
      kind: "StorageClass",
      metadata: { name: "local-path", annotations: { "storageclass.kubernetes.io/is-default-class": "true" } },
      provisioner: "rancher.io/local-path",
      volumeBindingMode: "WaitForFirstConsumer",
    },
    workload("Deployment", NAME, supply, {
      container,
      volumes: [{ name: "config", configMap: { name: "local-path-config" } }],
    }),
  ];
}
