import { CGI_SCRIPT, PROBE_PORT, START_SCRIPT } from "./scripts.js";

export const NAMESPACE = "kube-system";
/** Its value is the run's nonce. */
export const PROBE_LABEL = "labwright.io/probe";
/** Seconds from an object's creation until its run is surely over. */
export const LIFETIME_ANNOTATION = "labwright.io/lifetime";

export const COLLECTIONS = {
  pods: `/api/v1/namespaces/${NAMESPACE}/pods`,
  services: `/api/v1/namespaces/${NAMESPACE}/services`,
  claims: `/api/v1/namespaces/${NAMESPACE}/persistentvolumeclaims`,
  policies: `/apis/networking.k8s.io/v1/namespaces/${NAMESPACE}/networkpolicies`,
  ingresses: `/apis/networking.k8s.io/v1/namespaces/${NAMESPACE}/ingresses`,
};

export interface ProbeRun {
  nonce: string;
  lifetimeSeconds: number;
}

export interface Manifest {
  apiVersion: string;
  kind: string;
  metadata: { name: string; labels: Record<string, string>; annotations: Record<string, string> };
  spec: unknown;
}

export interface ProbeRoute {
  collection: string;
  manifest(run: ProbeRun, host: string): Manifest;
}

const FOLDER = "/probe";
const NOBODY = 65534;

/** With `runAs`, fit for the restricted Pod Security level. */
export const CONFINED = {
  allowPrivilegeEscalation: false,
  readOnlyRootFilesystem: true,
  capabilities: { drop: ["ALL"] },
};

export function runAs(): object {
  return { runAsNonRoot: true, runAsUser: NOBODY, runAsGroup: NOBODY, seccompProfile: { type: "RuntimeDefault" } };
}

/** Of the Service, and of the Ingress or Route. Pods add a number. */
export function probeName({ nonce }: ProbeRun): string {
  return `labwright-probe-${nonce}`;
}

export function probeMetadata(run: ProbeRun, name = probeName(run)): Manifest["metadata"] {
  const annotations = { [LIFETIME_ANNOTATION]: String(run.lifetimeSeconds) };
  return { name, labels: { [PROBE_LABEL]: run.nonce }, annotations };
}

export function podManifest(run: ProbeRun, pod: { name: string; node: string }, image: string): Manifest {
  const container = {
    name: "probe",
    image,
    imagePullPolicy: "IfNotPresent",
    command: ["sh", "-c", START_SCRIPT, "probe", FOLDER, run.nonce, CGI_SCRIPT],
    terminationMessagePolicy: "FallbackToLogsOnError",
    volumeMounts: [{ name: "files", mountPath: FOLDER }],
    securityContext: CONFINED,
  };
  const spec = {
    nodeName: pod.node,
    tolerations: [{ operator: "Exists" }],
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    terminationGracePeriodSeconds: 0,
    activeDeadlineSeconds: run.lifetimeSeconds,
    securityContext: runAs(),
    // In memory, because a hardened node mounts /var with noexec and the CGI would not run.
    volumes: [{ name: "files", emptyDir: { medium: "Memory", sizeLimit: "16Mi" } }],
    containers: [container],
  };
  return { apiVersion: "v1", kind: "Pod", metadata: probeMetadata(run, pod.name), spec };
}

export function serviceManifest(run: ProbeRun): Manifest {
  const spec = { selector: { [PROBE_LABEL]: run.nonce }, ports: [{ name: "http", port: PROBE_PORT }] };
  return { apiVersion: "v1", kind: "Service", metadata: probeMetadata(run), spec };
}

/** Exposes the nonce alone, and not the CGI. */
export function ingressManifest(run: ProbeRun, host: string, ingressClassName: string): Manifest {
  const backend = { service: { name: probeName(run), port: { number: PROBE_PORT } } };
  const rules = [{ host, http: { paths: [{ path: "/nonce", pathType: "Exact", backend }] } }];
  const spec = { ingressClassName, rules };
  return { apiVersion: "networking.k8s.io/v1", kind: "Ingress", metadata: probeMetadata(run), spec };
}
