// OpenShift's own resources as its operators write them. Here no operator runs, so they stay as a test leaves them.
import { REVISION } from "./layout.js";

const CONFIG = "config.openshift.io";
const OPERATOR = "operator.openshift.io";
const OPERATORS = `authentication baremetal cloud-controller-manager cloud-credential cluster-autoscaler config-operator
  console control-plane-machine-set csi-snapshot-controller dns etcd image-registry ingress insights kube-apiserver
  kube-controller-manager kube-scheduler kube-storage-version-migrator machine-api machine-approver machine-config
  marketplace monitoring network node-tuning olm openshift-apiserver openshift-controller-manager openshift-samples
  operator-lifecycle-manager operator-lifecycle-manager-catalog operator-lifecycle-manager-packageserver service-ca
  storage`.split(/\s+/);
const LAST_OPERATORS = ["authentication", "console", "monitoring"];

/** Without schemas, so that a test may write any status. */
export const DEFINITIONS = [
  definition(CONFIG, "ClusterOperator", { shortNames: ["co"] }),
  definition(CONFIG, "ClusterVersion"),
  definition(OPERATOR, "Etcd"),
  definition(OPERATOR, "KubeAPIServer"),
  definition(OPERATOR, "IngressController", { scope: "Namespaced" }),
];

function definition(group, kind, { scope = "Cluster", shortNames } = {}) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  const version = { name: "v1", served: true, storage: true, subresources: { status: {} }, schema };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope, names: { kind, plural, shortNames }, versions: [version] },
  };
}

export function secondsAgo(seconds) {
  return new Date(Date.now() - seconds * 1000).toISOString().replace(/\.\d+/, "");
}

function condition(type, holds, reason, message) {
  return { type, status: holds ? "True" : "False", lastTransitionTime: secondsAgo(0), reason, message };
}

/** A copy in which these conditions, dated `seconds` ago, replace those of the same types. */
function withConditions(object, seconds, conditions) {
  const kept = object.status.conditions.filter(({ type }) => !conditions.some((other) => other.type === type));
  const dated = conditions.map((one) => ({ ...one, lastTransitionTime: secondsAgo(seconds) }));
  return { ...object, status: { ...object.status, conditions: [...kept, ...dated] } };
}

/** `facts` holds the cluster's `id`, `version`, `releaseImage`, `domain`, `startedTime` and the names of its `nodes`. */
export function healthyObjects(facts) {
  const operators = OPERATORS.map((name) => clusterOperator(name, facts));
  return [...operators, etcd(facts), kubeApiServer(facts), ingressController(facts), clusterVersion(facts)];
}

export function installingObjects(facts) {
  const waiting = [
    condition("Available", false, "Deployment_InsufficientReplicas", "0 replicas are available"),
    condition("Progressing", true, "Deploying", `Working toward version ${facts.version}`),
  ];
  return healthyObjects(facts).map((object) => {
    if (object.kind === "ClusterVersion") return installingVersion(object, facts);
    if (!LAST_OPERATORS.includes(object.metadata.name)) return object;
    return withConditions({ ...object, status: { ...object.status, versions: [] } }, 0, waiting);
  });
}

function clusterOperator(name, { version }) {
  const conditions = [
    condition("Degraded", false, "AsExpected"),
    condition("Progressing", false, "AsExpected"),
    condition("Available", true, "AsExpected"),
    condition("Upgradeable", true, "AsExpected"),
    { ...condition("EvaluationConditionsDetected", false, "NoData"), status: "Unknown" },
  ];
  const status = { conditions, versions: [{ name: "operator", version }] };
  return { apiVersion: `${CONFIG}/v1`, kind: "ClusterOperator", metadata: { name }, spec: {}, status };
}

function clusterVersion({ id, version, releaseImage: image, startedTime }) {
  return {
    apiVersion: `${CONFIG}/v1`,
    kind: "ClusterVersion",
    metadata: { name: "version" },
    spec: { clusterID: id },
    status: {
      observedGeneration: 1,
      versionHash: "c3RhbmQtaW4=",
      availableUpdates: null,
      desired: { version, image },
      history: [{ state: "Completed", version, image, verified: false, startedTime, completionTime: secondsAgo(0) }],
      conditions: [
        condition("RetrievedUpdates", false, "NoChannel", "No update channel is configured."),
        condition("ImplicitlyEnabledCapabilities", false, "AsExpected"),
        condition("ReleaseAccepted", true, "PayloadLoaded"),
        condition("Available", true, undefined, `Done applying ${version}`),
        condition("Failing", false),
        condition("Progressing", false, undefined, `Cluster version is ${version}`),
      ],
    },
  };
}

function installingVersion(finished, { version }) {
  const history = [{ ...finished.status.history[0], state: "Partial", completionTime: null }];
  const progress = `Working towards ${version}: 812 of 935 done (86% complete), waiting on ${LAST_OPERATORS.join(", ")}`;
  return withConditions({ ...finished, status: { ...finished.status, history } }, 0, [
    condition("Available", false),
    condition("Progressing", true, "ClusterOperatorsNotAvailable", progress),
  ]);
}

function staticPodOperator(kind, { nodes }, conditions) {
  const atRevision = `${nodes.length} nodes are at revision ${REVISION}`;
  return {
    apiVersion: `${OPERATOR}/v1`,
    kind,
    metadata: { name: "cluster" },
    spec: { managementState: "Managed", logLevel: "Normal", operatorLogLevel: "Normal" },
    status: {
      observedGeneration: 1,
      readyReplicas: 0,
      latestAvailableRevision: REVISION,
      // A targetRevision of zero is left out.
      nodeStatuses: nodes.map((nodeName) => ({ nodeName, currentRevision: REVISION })),
      conditions: [
        condition("StaticPodsAvailable", true, undefined, `${nodes.length} nodes are active; ${atRevision}`),
        condition("StaticPodsDegraded", false),
        condition("NodeInstallerProgressing", false, "AllNodesAtLatestRevision", atRevision),
        condition("NodeInstallerDegraded", false),
        condition("NodeControllerDegraded", false, "MasterNodesReady", "All master nodes are ready"),
        condition("MissingStaticPodControllerDegraded", false, "AsExpected"),
        ...conditions,
      ],
    },
  };
}

function kubeApiServer(facts) {
  return staticPodOperator("KubeAPIServer", facts, [condition("ConfigObservationDegraded", false)]);
}

function etcd(facts) {
  return staticPodOperator("Etcd", facts, [
    condition("EtcdMembersAvailable", true, "EtcdQuorate", `${facts.nodes.length} members are available`),
    condition("EtcdMembersDegraded", false, "AsExpected", "No unhealthy members found"),
    condition("EtcdMembersProgressing", false, "AsExpected", "No unstarted etcd members found"),
    condition("ClusterMemberControllerDegraded", false, "AsExpected"),
    condition("DefragControllerDegraded", false, "AsExpected"),
  ]);
}

function ingressController({ domain }) {
  return {
    apiVersion: `${OPERATOR}/v1`,
    kind: "IngressController",
    metadata: { name: "default", namespace: "openshift-ingress-operator" },
    spec: { replicas: 2 },
    status: {
      observedGeneration: 1,
      availableReplicas: 2,
      domain: `apps.${domain}`,
      selector: "ingresscontroller.operator.openshift.io/deployment-ingresscontroller=default",
      endpointPublishingStrategy: { type: "HostNetwork" },
      conditions: [
        condition("Admitted", true, "Valid"),
        condition("DeploymentAvailable", true, "DeploymentAvailable"),
        condition("DeploymentReplicasAllAvailable", true, "DeploymentReplicasAvailable"),
        condition("LoadBalancerManaged", false, "EndpointPublishingStrategyExcludesManagedLoadBalancer"),
        condition("DNSManaged", false, "NoDNSZones"),
        condition("Available", true),
        condition("Progressing", false),
        condition("Degraded", false),
        condition("CanaryChecksSucceeding", true, "CanaryChecksSucceeding"),
      ],
    },
  };
}

/** The Etcd and its ClusterOperator in founding case B: the second node is stuck, and the first has the crash loop. */
export function caseBObjects(facts, seconds) {
  const [looping, stuck] = facts.nodes;
  const members = `2 of 3 members are available, ${stuck} is unhealthy`;
  const pods = [
    `pod/etcd-${looping} container "etcd-health-monitor" is waiting: CrashLoopBackOff: back-off 5m0s restarting failed container`,
    `pod/etcd-${stuck} container "etcd" started at ${secondsAgo(seconds + 35)} is still not ready`,
  ];
  const degraded = [
    condition("ClusterMemberControllerDegraded", true, "Error", "unhealthy members found during reconciling members"),
    condition("DefragControllerDegraded", true, "Error", `cluster is unhealthy: ${members}`),
    condition("EtcdMembersDegraded", true, "UnhealthyMembers", members),
    condition("StaticPodsDegraded", true, "Error", pods.join("\n")),
  ];
  const rollout = `3 nodes are at revision ${REVISION}; 0 nodes have achieved new revision ${REVISION + 1}`;
  const resource = withConditions(etcd(facts), seconds, [
    ...degraded,
    condition("EtcdMembersAvailable", true, "EtcdQuorate", members),
    condition("NodeInstallerProgressing", true, undefined, rollout),
  ]);
  resource.status.latestAvailableRevision = REVISION + 1;
  resource.status.nodeStatuses[1].targetRevision = REVISION + 1;

  const reasons = degraded.map(({ type, reason }) => `${type.replace(/Degraded$/, "")}_${reason}`);
  const lines = degraded.flatMap(({ type, message }) => message.split("\n").map((line) => `${type}: ${line}`));
  const operator = withConditions(clusterOperator("etcd", facts), seconds, [
    condition("Degraded", true, reasons.join("::"), lines.join("\n")),
    condition("Progressing", true, "NodeInstaller", `NodeInstallerProgressing: ${rollout}`),
  ]);
  return [resource, operator];
}
