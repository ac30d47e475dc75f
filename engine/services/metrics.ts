import type { Plan } from "../contracts/plan.js";
import { CONFINED, runAs } from "../gates/probe/manifests.js";
import { account, binding, commandOf, named, workload, type KubeObject, type Supply } from "./parts.js";

const NAME = "metrics-server";
const PORT = 10250;

export function metricsObjects(_plan: Plan, supply: Supply): KubeObject[] {
  const container = {
    command: commandOf(supply, NAME, `/${NAME}`),
    args: [
      ...["--cert-dir=/tmp", `--secure-port=${PORT}`, "--kubelet-preferred-address-types=InternalIP"],
      // RKE's kubelets sign their own certificates.
      "--kubelet-insecure-tls",
      // The shortest that it takes. A first reading needs two.
      ...["--metric-resolution=10s", "--kubelet-request-timeout=8s"],
    ],
    readinessProbe: {
      httpGet: { path: "/readyz", port: PORT, scheme: "HTTPS" },
      periodSeconds: 1,
      timeoutSeconds: 5,
      failureThreshold: 30,
    },
    securityContext: CONFINED,
    volumeMounts: [{ name: "tmp", mountPath: "/tmp" }],
  };
  const aggregated = Object.fromEntries(
    ["view", "edit", "admin"].map((role) => [`rbac.authorization.k8s.io/aggregate-to-${role}`, "true"]),
  );
  return [
    ...account(NAME, [
      ["", "nodes/metrics", "get"],
      ["", "nodes pods", "get list watch"],
    ]),
    binding("labwright:metrics-server:auth-delegator", NAME, "ClusterRole", "system:auth-delegator"),
    binding("metrics-server-auth-reader", NAME, "Role", "extension-apiserver-authentication-reader"),
    {
      apiVersion: "rbac.authorization.k8s.io/v1",
      kind: "ClusterRole",
      metadata: { name: "labwright:metrics-reader", labels: aggregated },
      rules: [{ apiGroups: ["metrics.k8s.io"], resources: ["nodes", "pods"], verbs: ["get", "list", "watch"] }],
    },
    workload("Deployment", NAME, supply, {
      container,
      volumes: [{ name: "tmp", emptyDir: {} }],
      more: { securityContext: runAs() },
    }),
    {
      apiVersion: "v1",
      kind: "Service",
      metadata: named(NAME),
      spec: { selector: { "k8s-app": NAME }, ports: [{ name: "https", port: 443, targetPort: PORT }] },
    },
    {
      apiVersion: "apiregistration.k8s.io/v1",
      kind: "APIService",
      metadata: { name: "v1beta1.metrics.k8s.io" },
      spec: {
        group: "metrics.k8s.io",
        version: "v1beta1",
        service: named(NAME),
        insecureSkipTLSVerify: true,
        groupPriorityMinimum: 100,
        versionPriority: 100,
      },
    },
  ];
}
