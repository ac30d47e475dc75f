// Services and Ingresses that lead nowhere.
import { maxBy, uniq } from "es-toolkit";
import { closest } from "fastest-levenshtein";
import { listOf } from "../../contracts/phrases.js";
import { secondsSince } from "../../kubernetes/leases.js";
import type { WorkloadProblem } from "../inspection/inspection.js";
import { beside, matches, pairsOf, warningOf, type Named, type Objects } from "./objects.js";

const ADDRESS_SECONDS = 60;

export function serviceProblems(objects: Objects): WorkloadProblem[] {
  return objects.services.flatMap((service): WorkloadProblem[] => {
    const { metadata, spec, status } = service;
    const problem = (summary: string, fix: string): WorkloadProblem[] => [
      { namespace: metadata.namespace, object: `Service/${metadata.name}`, summary, fix },
    ];
    if (Object.keys(spec.selector).length === 0 || spec.type === "ExternalName") return [];
    const pods = beside(objects.pods, service).filter((pod) => matches(spec.selector, pod.metadata.labels));
    if (pods.length === 0) {
      const known = labelsBeside(service, objects);
      // Its workload is there, and is scaled to zero or has a problem of its own.
      if (known.some((labels) => matches(spec.selector, labels))) return [];
      const nearest = maxBy(known, (labels) => Object.keys(spec.selector).filter((key) => key in labels).length);
      const options = uniq(known.map(pairsOf));
      const fix = nearest
        ? `Make the selector match the pods' labels, such as ${closest(pairsOf(spec.selector), options)}.`
        : "Deploy its pods in this namespace.";
      return problem(`It selects no pod: none has ${pairsOf(spec.selector)}`, fix);
    }
    const declared = pods.flatMap(({ spec }) => spec.containers.flatMap(({ ports }) => ports));
    // A pod may listen on a number that it does not declare, so that counts only where it declares others.
    const wrong = spec.ports.find(({ port, targetPort = port }) =>
      typeof targetPort === "string"
        ? !declared.some(({ name }) => name === targetPort)
        : declared.length > 0 && !declared.some(({ containerPort }) => containerPort === targetPort),
    );
    const offered =
      listOf(uniq(declared.map(({ name, containerPort }) => `${containerPort}${name ? ` (${name})` : ""}`))) || "none";
    if (wrong)
      return problem(
        `It sends to the port ${wrong.targetPort ?? wrong.port}, and its pods declare ${offered}`,
        "Set `targetPort` to the port that the pods listen on.",
      );
    const isWaiting = spec.type === "LoadBalancer" && !status.loadBalancer?.ingress.length;
    const refusal = isWaiting && warningOf(objects, "Service", service, /^NoAddress$/);
    if (refusal)
      return problem(
        `It has no address: ${refusal.replace(/ Give .*/, "")}`,
        "Give it another port or address, or use an Ingress.",
      );
    if (isWaiting && Number(secondsSince(metadata.creationTimestamp, objects.now)) > ADDRESS_SECONDS)
      return problem(
        "No load balancer has given it an address",
        "Use a NodePort or an Ingress, or set `services: {loadBalancer: true}`.",
      );
    return [];
  });
}

export function ingressProblems(objects: Objects): WorkloadProblem[] {
  return objects.ingresses.flatMap((ingress) => {
    const { metadata, spec } = ingress;
    const problem = (summary: string, fix: string): WorkloadProblem => ({
      namespace: metadata.namespace,
      object: `Ingress/${metadata.name}`,
      summary,
      fix,
    });
    const services = beside(objects.services, ingress);
    const backends = [
      spec.defaultBackend,
      ...spec.rules.flatMap(({ http }) => http?.paths.map(({ backend }) => backend) ?? []),
    ];
    const ofBackends = backends.flatMap((backend) => {
      if (!backend?.service) return [];
      const { name, port } = backend.service;
      const service = services.find((one) => one.metadata.name === name);
      if (!service) {
        const names = services.map((one) => one.metadata.name);
        return problem(
          `It sends to the Service ${name}, which does not exist`,
          `Create that Service in this namespace${names.length > 0 ? `, or name ${closest(name, names)}` : ""}.`,
        );
      }
      const { ports, type } = service.spec;
      if (
        type === "ExternalName" ||
        ports.some((one) => (port.name ? one.name === port.name : one.port === port.number))
      )
        return [];
      const offered = listOf(ports.map((one) => `${one.port}`));
      return problem(
        `It sends to the port ${port.name ?? port.number} of the Service ${name}, which has only ${offered}`,
        `Set the backend's port to ${offered}: the Service's \`port\`, and not the pod's.`,
      );
    });
    const classes = objects.ingressClasses.map((one) => one.metadata.name);
    const ofClass =
      spec.ingressClassName && !classes.includes(spec.ingressClassName)
        ? problem(
            `Its class ${spec.ingressClassName} does not exist, so no controller serves it`,
            `Set \`ingressClassName\` to ${listOf(classes, " or ") || "a class that exists"}, or leave it out.`,
          )
        : [];
    const ofSecrets = spec.tls
      .filter(
        ({ secretName }) =>
          secretName && !beside(objects.secrets, ingress).some((one) => one.metadata.name === secretName),
      )
      .map(({ secretName }) =>
        problem(`Its certificate's Secret ${secretName} does not exist`, "Create it with `kubectl create secret tls`."),
      );
    return [ofBackends, ofClass, ofSecrets].flat();
  });
}

/** Those of the namespace's pods, and of the pods that its workloads would make. */
export function labelsBeside(object: Named, objects: Objects): Record<string, string>[] {
  const workloads = beside(
    [...objects.deployments, ...objects.statefulSets, ...objects.daemonSets, ...objects.jobs],
    object,
  );
  const barePods = beside(objects.pods, object).filter(({ metadata }) => metadata.ownerReferences.length === 0);
  return [
    ...workloads.map(({ spec }) => spec.template.metadata.labels),
    ...barePods.map(({ metadata }) => metadata.labels),
  ];
}
