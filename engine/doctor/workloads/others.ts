// Claims, controllers that make no pod, and rules that apply to nothing.
import { excerpt, listOf } from "../../contracts/phrases.js";
import type { WorkloadProblem } from "../inspection/inspection.js";
import { beside, matches, pairsOf, warningOf, type Named, type Objects } from "./objects.js";
import { labelsBeside } from "./routing.js";

function problem(kind: string, { metadata }: Named, summary: string, fix: string): WorkloadProblem[] {
  return [{ namespace: metadata.namespace, object: `${kind}/${metadata.name}`, summary, fix }];
}

export function claimProblems(objects: Objects): WorkloadProblem[] {
  const classes = objects.storageClasses.map(({ metadata }) => metadata.name);
  const choice =
    classes.length > 0 ? `Set \`storageClassName\` to ${listOf(classes, " or ")}` : "Install a storage class";
  return objects.claims.flatMap((claim) => {
    const { storageClassName: name } = claim.spec;
    const unbound = (why: string, fix: string): WorkloadProblem[] =>
      problem("PersistentVolumeClaim", claim, `It is not bound: ${why}`, fix);
    if (claim.status.phase === "Bound") return [];
    if (!name || !classes.includes(name))
      return unbound(
        name ? `there is no storage class ${name}` : "it has no storage class",
        `${choice}, or create a PersistentVolume that fits it.`,
      );
    // Otherwise it only waits for its first pod.
    const failure = warningOf(objects, "PersistentVolumeClaim", claim, /^(ProvisioningFailed|FailedBinding)$/);
    return failure ? unbound(excerpt(failure), "Change what the provisioner names, such as the access mode.") : [];
  });
}

export function controllerProblems(objects: Objects): WorkloadProblem[] {
  const { deployments, statefulSets, daemonSets, jobs } = objects;
  return Object.entries({
    Deployment: deployments,
    StatefulSet: statefulSets,
    DaemonSet: daemonSets,
    Job: jobs,
  }).flatMap(([kind, all]) =>
    all.flatMap((workload) => {
      const { spec, status } = workload;
      const condition = (type: string): string | undefined =>
        status.conditions.find((one) => one.type === type && one.status === "True")?.message;
      const hasPods = beside(objects.pods, workload).some(({ metadata }) =>
        matches(spec.template.metadata.labels, metadata.labels),
      );
      const refusal =
        condition("ReplicaFailure") ??
        (hasPods || spec.replicas === 0 ? undefined : warningOf(objects, kind, workload, /^FailedCreate$/));
      if (refusal)
        return problem(
          kind,
          workload,
          `Its pods are refused: ${excerpt(refusal.replace(/^.*is forbidden: /, ""))}`,
          fixForRefusal(refusal),
        );
      if (condition("Failed") && !hasPods)
        return problem(kind, workload, `It has failed: ${condition("Failed")}`, "Correct it, and create it again.");
      if (kind === "DaemonSet" && status.desiredNumberScheduled === 0)
        return problem(kind, workload, "It fits no node", "Correct its `nodeSelector` or tolerations.");
      if (
        spec.serviceName &&
        !beside(objects.services, workload).some(({ metadata }) => metadata.name === spec.serviceName)
      )
        return problem(
          kind,
          workload,
          `Its Service ${spec.serviceName} does not exist, so its pods have no names in DNS`,
          "Create that Service, with `clusterIP: None`.",
        );
      return [];
    }),
  );
}

function fixForRefusal(message: string): string {
  if (/quota/.test(message)) return "Set `resources` within the namespace's quota, or raise that.";
  if (/service ?account/i.test(message)) return "Create that ServiceAccount, or correct `serviceAccountName`.";
  return /PodSecurity/.test(message)
    ? "Set the `securityContext` that the message asks for."
    : "Change what the message names.";
}

export function ruleProblems(objects: Objects): WorkloadProblem[] {
  const selecting = [
    ...objects.policies.map((rule) => ({ kind: "NetworkPolicy", rule, selector: rule.spec.podSelector })),
    ...objects.budgets.map((rule) => ({ kind: "PodDisruptionBudget", rule, selector: rule.spec.selector })),
  ];
  const idle = selecting.flatMap(({ kind, rule, selector }) => {
    const wanted = selector?.matchLabels ?? {};
    const known = [
      ...labelsBeside(rule, objects),
      ...beside(objects.pods, rule).map(({ metadata }) => metadata.labels),
    ];
    if (Object.keys(wanted).length === 0 || known.some((labels) => matches(wanted, labels))) return [];
    return problem(
      kind,
      rule,
      `It applies to no pod: none has ${pairsOf(wanted)}`,
      "Make its selector match the pods' labels.",
    );
  });
  const stuck = objects.autoscalers.flatMap((autoscaler) => {
    const {
      type,
      reason,
      message = "",
    } = autoscaler.status.conditions.find(({ type, status }) => type !== "ScalingLimited" && status === "False") ?? {};
    if (!type || reason === "ScalingDisabled") return [];
    const fix =
      type === "AbleToScale"
        ? "Correct `scaleTargetRef`."
        : /missing request/.test(message)
          ? "Give the containers `resources.requests`."
          : "It needs metrics-server, and running pods.";
    return problem("HorizontalPodAutoscaler", autoscaler, `It cannot scale: ${excerpt(message)}`, fix);
  });
  return [...idle, ...stuck];
}
