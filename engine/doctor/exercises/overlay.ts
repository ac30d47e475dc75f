import { usesCalico, type Plan } from "../../contracts/plan.js";
import { restartPods } from "../../kubernetes/restart-pods.js";
import { dropping, onNode, portFor, type Exercise, type Stage } from "./exercise.js";

const anOverlay = ({ ports }: Plan): string | undefined =>
  ports.some(({ purpose }) => purpose.endsWith("overlay")) ? undefined : "a network plugin with an overlay";

// kube-router keeps a rule first in the filter table, which accepts what no policy stops.
const forwardTable = ({ services }: Plan): string => (services?.networkPolicy === "lab" ? "mangle" : "filter");

export const overlayExercises: Exercise[] = [
  {
    id: "overlay-blocked",
    does: "Drops the overlay's packets at a node",
    cause: "network.overlay-blocked",
    lacks: anOverlay,
    ...dropping((stage) => [["filter", "INPUT", ...portFor(stage, /overlay/)]]),
  },
  {
    id: "overlay-narrow",
    does: "Drops the overlay's large packets at a node",
    cause: "network.mtu",
    lacks: anOverlay,
    ...dropping((stage) => [
      ["filter", "INPUT", ...portFor(stage, /overlay/), "-m", "length", "--length", "1201:65535"],
    ]),
  },
  {
    id: "pods-not-forwarded",
    does: "Drops traffic between pods as a node forwards it",
    cause: "network.forward-rejected",
    ...dropping(({ fleet: { plan } }) => [
      [forwardTable(plan), "FORWARD", "-s", plan.network.pods, "-d", plan.network.pods],
    ]),
  },
  {
    id: "overlay-down",
    does: "Takes a node's overlay device down",
    cause: "network.overlay-down",
    lacks: (plan: Plan) =>
      !usesCalico(plan) && plan.ports.some(({ purpose }) => purpose === "VXLAN overlay")
        ? undefined
        : "the VXLAN of Canal or Flannel",
    // The number in its name is a setting.
    inject: (stage: Stage) => onNode(stage, "cd /sys/class/net && ip link set flannel.* down"),
    // The routes went with the device, and the plugin knows them.
    undo: (stage: Stage) =>
      restartPods(stage, "k8s-app in (flannel,canal)", stage.node.kubernetesName ?? stage.node.name),
  },
].map((exercise) => ({ area: "overlay", on: "worker", needsPeer: true, ...exercise }));
