import { z } from "zod";
import { restartPods } from "../../kubernetes/restart-pods.js";
import { dropping, portFor, type Exercise, type Stage } from "./exercise.js";

const CLASSES = "/apis/networking.k8s.io/v1/ingressclasses";
const NO_NODE_HAS = "node-role.kubernetes.io/ingress";

const strings = z.record(z.string(), z.string());
const classSchema = z.object({
  metadata: z.object({ name: z.string(), labels: strings.optional(), annotations: strings.optional() }),
  spec: z.unknown(),
});
const daemonSetSchema = z.object({
  metadata: z.object({ name: z.string(), namespace: z.string() }),
  spec: z.object({
    selector: z.object({ matchLabels: strings }),
    template: z.object({ spec: z.object({ containers: z.array(z.object({ name: z.string(), image: z.string() })) }) }),
  }),
});
type Controller = z.infer<typeof daemonSetSchema>;

const common = { area: "ingress", on: "ingress", wholeCluster: true } as const;

const portBlocked: Exercise = {
  area: "ingress",
  on: "ingress",
  id: "ingress-port-blocked",
  does: "Drops what comes to a node's HTTP port",
  cause: "network.port-blocked",
  needsPeer: true,
  // Before NAT, which hands a host port to its pod.
  ...dropping((stage) => [
    ["mangle", "PREROUTING", "-d", stage.node.internalAddress, ...portFor(stage, /HTTP ingress/)],
  ]),
};

const classDeleted: Exercise<z.infer<typeof classSchema>[]> = {
  ...common,
  id: "ingress-class-deleted",
  does: "Deletes the IngressClass",
  cause: "ingress.no-class",
  remember: async ({ api, signal }) => (await api.list(CLASSES, classSchema, signal)).items,
  inject: ({ api }, classes) => Promise.all(classes.map(({ metadata }) => api.delete(`${CLASSES}/${metadata.name}`))),
  undo: ({ api }, classes) => Promise.all(classes.map((found) => api.create(CLASSES, found))),
};

const unscheduled: Exercise<Controller> = {
  ...common,
  id: "ingress-unscheduled",
  does: "Has the controller ask for a label that no node has",
  cause: "ingress.not-scheduled",
  remember: findController,
  inject: (stage, controller) => change(stage, controller, { nodeSelector: { [NO_NODE_HAS]: "true" } }),
  undo: (stage, controller) => change(stage, controller, { nodeSelector: { [NO_NODE_HAS]: null } }),
};

const wrongImage: Exercise<Controller> = {
  ...common,
  id: "ingress-wrong-image",
  does: "Gives the controller an image that does not exist",
  cause: "pod.image-pull",
  remember: findController,
  inject(stage, controller) {
    const containers = controller.spec.template.spec.containers.map(({ name }) => ({
      name,
      image: `images.invalid/${name}:1`,
    }));
    return change(stage, controller, { containers });
  },
  undo: (stage, controller) => change(stage, controller, controller.spec.template.spec),
};

async function findController({ api, signal }: Stage): Promise<Controller> {
  const { items } = await api.list("/apis/apps/v1/daemonsets", daemonSetSchema, signal);
  const found = items.find(({ metadata }) => metadata.namespace.startsWith("ingress"));
  if (!found) throw new Error("The cluster has no ingress controller.");
  return found;
}

/** On all nodes at once, where a rolling update would stop at the first pod that fails. */
async function change(stage: Stage, { metadata, spec }: Controller, podSpec: object): Promise<void> {
  await stage.api.patch(`/apis/apps/v1/namespaces/${metadata.namespace}/daemonsets/${metadata.name}`, {
    spec: { template: { spec: podSpec } },
  });
  await restartPods(
    stage,
    Object.entries(spec.selector.matchLabels)
      .map(([key, value]) => `${key}=${value}`)
      .join(),
  );
}

export const ingressExercises: Exercise[] = [portBlocked, classDeleted, unscheduled, wrongImage];
