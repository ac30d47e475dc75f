import { nodesIn } from "../../contracts/plan.js";
import { control, dropping, halting, onNode, portFor, type Exercise, type Stage } from "./exercise.js";

const HIDDEN = "/var/lib/labwright/exercise";

export const workerExercises: Exercise[] = [
  { id: "kubelet-stopped", does: "Stops a kubelet", cause: "kubelet.stopped", ...halting("stop", "kubelet") },
  { id: "kubelet-frozen", does: "Freezes a kubelet", cause: "kubelet.stopped", ...halting("freeze", "kubelet") },
  {
    id: "kube-proxy-stopped",
    does: "Stops a kube-proxy, and clears its rules",
    cause: "kube-proxy.stopped",
    ...halting("stop", "kube-proxy"),
    async inject(stage: Stage) {
      await control(stage, "stop", "kube-proxy");
      await onNode(stage, "iptables -w -t nat -F KUBE-SERVICES");
    },
  },
  {
    id: "cni-settings-missing",
    does: "Takes the network plugin's settings off a node",
    cause: "network.plugin-missing",
    async inject(stage: Stage) {
      // containerd watches the folder itself, so that must stay.
      await onNode(stage, 'mkdir -p "$1" && mv /etc/cni/net.d/* "$1"', `${HIDDEN}/cni`);
      // cri-dockerd, which starts with kubelet, would keep what it has read.
      if (stage.fleet.plan.cluster.settings.enable_cri_dockerd === false) return;
      await control(stage, "stop", "kubelet");
      await control(stage, "start", "kubelet");
    },
    undo: (stage: Stage) =>
      onNode(stage, '[ ! -d "$1" ] || { cp -an "$1"/. /etc/cni/net.d/; rm -r "$1"; }', `${HIDDEN}/cni`),
  },
].map((exercise) => ({ area: "worker", on: "worker", ...exercise }));

const controllers =
  (action: "start" | "stop") =>
  (stage: Stage): Promise<unknown> =>
    Promise.all(
      nodesIn(stage.fleet.plan, "controlplane").map((node) => control({ ...stage, node }, action, "controllers")),
    );

export const controlPlaneExercises: Exercise[] = [
  { id: "api-stopped", does: "Stops an API server", cause: "api.stopped", ...halting("stop", "api") },
  { id: "api-frozen", does: "Freezes an API server", cause: "api.stopped", ...halting("freeze", "api") },
  {
    id: "api-port-blocked",
    does: "Drops what comes to a node's API port",
    cause: "network.port-blocked",
    needsPeer: true,
    ...dropping((stage) => [["filter", "INPUT", ...portFor(stage, /Kubernetes API/)]]),
  },
  {
    id: "controllers-stopped",
    does: "Stops every controller manager",
    cause: "controllers.stopped",
    wholeCluster: true,
    inject: controllers("stop"),
    undo: controllers("start"),
  },
].map((exercise) => ({ area: "control plane", on: "controlplane", ...exercise }));
