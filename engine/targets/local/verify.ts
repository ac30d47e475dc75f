// Tries what a lab needs of its engine, before anything is built.
import type Docker from "dockerode";
import { describeTarget } from "../../catalogue.js";
import type { Context } from "../../contracts/events.js";
import type { Plan } from "../../contracts/plan.js";
import type { LabLabels } from "../../contracts/target.js";
import { requireDisk } from "../../workstation/capacity.js";
import { cacheFolder } from "../../workstation/paths.js";
import type { LocalSettings } from "./description.js";
import { NODE_LABEL, unlessMissing } from "./docker.js";
import { PRIVATE, privateHost, type Engine } from "./engine/index.js";
import type { EngineHost } from "./engine/running-engine.js";
import { gatewayPorts } from "./gateway.js";
import { BUILD_IMAGE, hasImage, pullBuildImage } from "./images/container-builder.js";
import { isBuilt, requireRoomToBuild } from "./images/layers.js";
import { nodeImageName, systemImageName } from "./images/node-image.js";
import { KUBERNETES_VERSIONS } from "./images/settings.js";
import { guestContainers } from "./inventory.js";
import { factsInContainer, factsOfThisKernel, type KernelFacts } from "./kernel-facts.js";
import { diskNeeded, requireNeeds, type Demand } from "./needs.js";
import { requireFree } from "./ports.js";
import { isThisMachine } from "./remedies.js";
import { withScratchName } from "./scratch.js";
import { requireFreeSubnet } from "./subnets.js";
import { findWire, wireName } from "./wire.js";

type LocalPlan = Plan<LocalSettings>;

/** Guests without a cluster hold images too, for a student who installs by hand. Empty where they hold none. */
export function kubernetesOf(plan: LocalPlan): string {
  if (plan.target.images === "upstream") return "";
  const bundled = describeTarget(plan)?.images?.distros[plan.cluster.kind]?.versions;
  return (bundled && plan.cluster.version) || String(KUBERNETES_VERSIONS[0]);
}

/** For a new lab on the private engine, which takes a build and a start before it can be asked anything. */
export async function verifyThisMachine(plan: LocalPlan): Promise<void> {
  const host = privateHost();
  const buildsImage = !isBuilt(kubernetesOf(plan), host.cpu);
  await requirePrivateNeeds(
    { starting: plan.nodes.length, running: 0, runsKubelet: runsKubelet(plan), buildsImage },
    host,
  );
  await requireFree(Object.values(plan.target.ports ?? {}));
}

export async function verify(engine: Engine, mark: LabLabels, plan: LocalPlan, context: Context): Promise<void> {
  const demand = await demandOf(engine, mark, plan);
  const held = await gatewayPorts(engine, mark);
  await requireFree(Object.values(plan.target.ports ?? {}).filter((port) => !held.includes(port)));
  if (demand.starting === 0) return;
  if (engine.address === PRIVATE) return requirePrivateNeeds(demand, engine.host);

  // What the engine tells of itself comes first, since a look at its kernel can take a download.
  requireNeeds(demand, engine.host, {});
  if (demand.buildsImage && !isBuilt(kubernetesOf(plan), engine.host.cpu)) await requireRoomToBuild();
  if (!(await findWire(engine.docker, wireName(mark))))
    await requireFreeSubnet(engine.docker, String(plan.network.subnet), context);
  await withLook(engine, context, async (look) => {
    const facts = await look();
    const isRepairable = facts.bridgeNetfilter === false;
    if (isRepairable) await askForBridgeNetfilter(engine.docker, context);
    requireNeeds(demand, engine.host, isRepairable ? await look() : facts);
  });
}

async function demandOf(engine: Engine, mark: LabLabels, plan: LocalPlan): Promise<Demand> {
  const [guests, running, image] = await Promise.all([
    guestContainers(engine, mark),
    engine.docker.listContainers({ filters: { label: [NODE_LABEL] } }),
    unlessMissing(engine.docker.getImage(nodeImageName(kubernetesOf(plan), engine.host.cpu)).inspect()),
  ]);
  const states = plan.nodes.map(({ name }) => guests.find(({ Labels }) => Labels[NODE_LABEL] === name)?.State);
  return {
    starting: states.filter((state) => state !== "running").length,
    running: running.length,
    runsKubelet: runsKubelet(plan),
    buildsImage: !image && states.includes(undefined),
  };
}

function runsKubelet(plan: LocalPlan): boolean {
  return plan.cluster.kind !== "none" || plan.addons?.rancher !== undefined;
}

async function requirePrivateNeeds(demand: Demand, host: EngineHost): Promise<void> {
  // Its disk is the cache's, for which there is other advice.
  requireNeeds(demand, host, { ...(await factsOfThisKernel(host.dataFolder)), freeDisk: undefined });
  await requireDisk(cacheFolder(), diskNeeded(demand), demand.buildsImage ? "the images and guests" : "the guests");
}

/** An image that was pulled only for a lab which is then refused is removed again. */
async function withLook(
  { docker, host }: Engine,
  context: Context,
  judge: (look: () => Promise<KernelFacts>) => Promise<void>,
): Promise<void> {
  if (isThisMachine(host.system)) return judge(() => factsOfThisKernel(host.dataFolder));
  const unseen = (): KernelFacts => {
    context.signal.throwIfAborted();
    return {};
  };
  const judgeWith = (image: string): Promise<void> =>
    judge(() => factsInContainer(docker, image, context).catch(unseen));
  for (const image of [systemImageName(host.cpu), BUILD_IMAGE])
    if (await hasImage(docker, image, host.cpu)) return judgeWith(image);

  // The build needs it next, and says why if it cannot be had.
  await pullBuildImage(docker, host.cpu, context).catch(unseen);
  try {
    await judgeWith(BUILD_IMAGE);
  } catch (error) {
    await docker.getImage(BUILD_IMAGE).remove().catch(unseen);
    throw error;
  }
}

/** Since 27.3.1, Docker loads the module only for a network whose containers must be kept apart. */
function askForBridgeNetfilter(docker: Docker, context: Context): Promise<void> {
  return withScratchName("netfilter", context, async (Name) => {
    const Options = { "com.docker.network.bridge.enable_icc": "false" };
    await unlessMissing(docker.getNetwork(Name).remove());
    // It refuses if it cannot load it, which the next look shows.
    await docker.createNetwork({ Name, Options }).catch(() => undefined);
    await unlessMissing(docker.getNetwork(Name).remove());
  });
}
