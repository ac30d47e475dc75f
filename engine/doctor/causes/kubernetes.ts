import { compact } from "es-toolkit";
import { describeDownload, parseDownload } from "../../host/downloads.js";
import { gatesNeeding, type Pod } from "../../kubernetes/pods.js";
import type { Cause, Finding } from "../cause.js";
import { lines } from "../evidence/readings.js";
import { ANY_POD, NO_KUBELET, NO_POD_NETWORK } from "./effects.js";

// Longer than it takes another controller manager to become the leader.
const UNATTENDED_SECONDS = 60;
const CANNOT_PULL = ["ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull"];

export const controllersNotWorking: Cause = {
  id: "controllers.not-working",
  area: "kubernetes",
  title: "No controller acts on the cluster's workloads",
  explanation:
    "A DaemonSet or Deployment that is over a minute old has no `observedGeneration`, or still has the blank image that an image trigger should fill in. A working controller acts even when no node fits, so labels and selectors cannot be the cause.",
  hint: "Has any controller ever looked at the workload? See its status.",
  leadsTo: {
    anywhere: [
      "dns",
      "ingress",
      "network.plugin-missing",
      "network.probe",
      "node.not-ready",
      "nodes.ready",
      ...ANY_POD,
    ],
  },
  find(seen) {
    const ignored = seen.cluster.workloads.filter(
      (found) => (!found.observedGeneration || found.blankImage) && found.ageSeconds > UNATTENDED_SECONDS,
    );
    if (ignored.length === 0) return [];
    const masters = seen.nodes.filter(({ plan }) => plan.roles.includes("controlplane"));
    const evidence = [
      ...ignored.map(({ kind, namespace, name, ageSeconds, observedGeneration, blankImage }) => {
        const lacks = compact([!observedGeneration && "no observedGeneration", blankImage && "a blank image"]);
        return `${kind} ${namespace}/${name} is ${ageSeconds} s old, and has ${lacks.join(" and ")}`;
      }),
      ...masters.flatMap((node) =>
        node.services.flatMap(({ part, name }) => (part === "controllers" ? node.quote(`log ${name}`, /./) : [])),
      ),
    ];
    const fix =
      "Read the controllers' log on NODES. Check that they reach the API by the name that they use, and have enough memory.";
    return [
      { nodes: masters.map(({ name }) => name), problem: "the controllers do not act on workloads", evidence, fix },
    ];
  },
};

export const nodeNotReady: Cause = {
  id: "node.not-ready",
  area: "kubernetes",
  title: "A node is not Ready",
  explanation:
    "It is not registered, or its kubelet reports a problem or has stopped reporting, and no deeper cause was found. Kubernetes's own message and the kubelet's log are the evidence.",
  hint: "What does `kubectl describe node` say under Conditions?",
  leadsTo: NO_KUBELET,
  find({ nodes, cluster }) {
    return nodes.flatMap((node): Finding[] => {
      const known = cluster.nodes.find(({ name }) => name === node.name);
      const ready = known?.conditions.find(({ type }) => type === "Ready");
      if (ready?.status === "True") return [];
      const evidence = [
        `${node.name}: ${ready?.message ?? "no Ready condition"}`,
        ...node.quote("log kubelet", /^E\d{4} /),
      ];
      const fix = "Read the kubelet's log on NODES, and restart it.";
      return [
        { nodes: [node.name], problem: known ? "is not Ready" : "is not registered with the API", evidence, fix },
      ];
    });
  },
};

export const imagePull: Cause = {
  id: "pod.image-pull",
  area: "kubernetes",
  title: "One of the cluster's own pods cannot pull its image",
  explanation:
    "The image's name or tag is wrong, or the registry lacks it. Only the cluster's own namespaces are read.",
  hint: "List the pods of all namespaces, and describe one that does not run.",
  find: ({ cluster }) =>
    cluster.pods
      .filter(({ reason = "", pull }) => CANNOT_PULL.includes(reason) && pull?.state !== "pulling")
      .map((pod) => ({
        ...about(
          pod,
          pod.pull?.state === "missing" ? `needs ${pod.pull.image}, which the registry lacks` : "cannot pull its image",
        ),
        evidence: [`${pod.namespace}/${pod.name}: ${pod.reason}: ${pod.pull?.message ?? pod.message}`],
        fix: `Correct the image, or put it in the registry: \`labwright kubectl -- -n ${pod.namespace} describe pod ${pod.name}\`.`,
      })),
};

export const pulling: Cause = {
  id: "pod.pulling",
  area: "kubernetes",
  isSlowness: true,
  title: "One of the cluster's own pods is still pulling its image",
  explanation:
    "A new cluster pulls several hundred MB to each node, which takes a class on one line a long time. `up` waits while bytes arrive, unless `gates.timeout` is set. For a pod that no gate needs, it is a warning.",
  hint: "List the pods of all namespaces, and read the events of one that does not run yet.",
  find: (seen) =>
    seen.cluster.pods.flatMap((pod): Finding[] => {
      if (pod.pull?.state !== "pulling") return [];
      const { image } = pod.pull;
      if (seen.cluster.pods.some(({ pull }) => pull?.state === "missing" && pull.image === image)) return [];
      const download = parseDownload(seen.nodeIfSeen(pod.node ?? "")?.said("downloads") ?? "");
      const gates = gatesNeeding(pod);
      const finding = {
        ...about(pod, `is still pulling ${image}`),
        evidence: [
          `${pod.node}: pulling for ${pod.pull.ageSeconds} s${download ? `, ${describeDownload(download)}` : ""}`,
        ],
        fix: "Run `labwright up`, which waits for it. For a class, a `registry` nearby spares the line.",
      };
      const ofNetwork = gates.includes("nodes.ready")
        ? ["node.not-ready", "network.plugin-missing", "network.overlay-down"]
        : [];
      return [{ ...finding, leadsTo: { anywhere: [...gates, ...ofNetwork] }, warning: gates.length === 0 }];
    }),
};

export const crashLoop: Cause = {
  id: "pod.crash-loop",
  area: "kubernetes",
  title: "One of the cluster's own pods keeps crashing",
  explanation: "It exits again and again, and no deeper cause was found. The end of its log is the evidence.",
  hint: "List the pods of all namespaces, and look at their restarts.",
  find: ({ cluster }) =>
    cluster.pods
      .filter(
        ({ ready, reason, exitCode, restarts }) =>
          !ready && (reason === "CrashLoopBackOff" || (exitCode && restarts > 1)),
      )
      .map((pod) => ({
        ...about(pod, "keeps crashing"),
        evidence: [
          `${pod.namespace}/${pod.name} was restarted ${pod.restarts} times, and exits with ${pod.exitCode}`,
          ...lines(pod.log).slice(-3),
        ],
        fix: `Repair what its log names: \`labwright kubectl -- -n ${pod.namespace} logs ${pod.name}\`.`,
      })),
};

function about(pod: Pod, problem: string): Pick<Finding, "nodes" | "problem" | "leadsTo"> {
  const { node, namespace, name, labels } = pod;
  const app = labels["k8s-app"] ?? labels.app ?? labels["app.kubernetes.io/name"] ?? name;
  const leadsTo = {
    anywhere: /flannel|canal|calico|weave/.test(app)
      ? NO_POD_NETWORK.anywhere
      : ["dns.service", "ingress.response", "ingress.url", ...gatesNeeding(pod)],
  };
  return { nodes: node ? [node] : [], problem: `the pod of ${namespace}/${app} ${problem}`, leadsTo };
}
