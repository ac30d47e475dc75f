import { dropping, type Exercise, onNode, portFor, type Stage } from "./exercise.js";
import { restartPods } from "./pods.js";

export const overlayExercises: Exercise[] = [
  {
    id: "overlay-blocked",
    does: "Drops the overlay's packets at a node",
    cause: "network.overlay-blocked",
    ...dropping((stage) => [["filter", "INPUT", ...portFor(stage, /overlay/)]]),
  },
  {
    id: "overlay-narrow",
    does: "Drops the overlay's large packets at a node",
    cause: "network.mtu",
    ...dropping((stage) => [
      ["filter", "INPUT", ...portFor(stage, /overlay/), "-m", "length", "--length", "1201:65535"],
    ]),
  },
  {
    id: "pods-not-forwarded",
    does: "Drops traffic between pods as a node forwards it",
    cause: "network.forward-rejected",
    ...dropping(({ fleet: { plan } }) => [["filter", "FORWARD", "-s", plan.network.pods, "-d", plan.network.pods]]),
  },
  {
    id: "overlay-down",
    does: "Takes a node's overlay device down",
    cause: "network.overlay-down",
    inject: (stage: Stage) => onNode(stage, "ip link set flannel.1 down"),
    // The routes went with the device, and the plugin knows them.
    undo: (stage: Stage) =>
      restartPods(stage, "k8s-app in (flannel,canal)", stage.node.kubernetesName ?? stage.node.name),
  },
].map((exercise) => ({ area: "overlay", on: "worker", needsPeer: true, ...exercise }));
