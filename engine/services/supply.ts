// Where each service's program comes from. Nodes pull its image, unless they have no way to a registry.
import { describeTarget, kubernetesOf } from "../catalogue.js";
import { outage } from "../contracts/error.js";
import { runTask, type Context } from "../contracts/events.js";
import type { Host } from "../contracts/host.js";
import { clusterNodes, kubeNameOf, nodesIn, type NodePlan, type Plan } from "../contracts/plan.js";
import { SERVICES, type ServiceName } from "../contracts/services.js";
import { runScript } from "../host/commands.js";
import { placeProgram, PROGRAMS as FOLDER } from "../host/node-program.js";
import { sideBySide } from "../host/side-by-side.js";
import type { Fleet } from "../lab/lab.js";
import { answers } from "../workstation/http.js";
import { ensureNodeProgram, type NodeProgram } from "../workstation/programs/for-nodes.js";
import type { Supply } from "./parts.js";
import { imageOf } from "./plan.js";

const HUB = "https://registry-1.docker.io/v2/";
const PROGRAMS: Partial<Record<ServiceName, NodeProgram>> = {
  storage: "local-path-provisioner",
  metrics: "metrics-server",
  networkPolicy: "kube-router",
};

export function ownServices({ services = {} }: Plan): ServiceName[] {
  return SERVICES.filter((name) => services[name] === "lab");
}

/** Only nodes that reach the network as this machine does can be judged from here. */
export async function mustBuild(plan: Plan, context: Context): Promise<boolean> {
  const isNear = describeTarget(plan)?.isOnWorkstation && !plan.registry && !plan.proxy && !plan.hubMirror;
  return Boolean(isNear) && ownServices(plan).length > 0 && !(await answers(HUB, [200, 401], context));
}

/** Before any machine is made, since it takes minutes, and Go. */
export async function buildPrograms(plan: Plan, context: Context): Promise<void> {
  await runTask(context, { phase: "setup", title: "Get the services' programs" }, async (context) => {
    for (const name of ownServices(plan))
      if (PROGRAMS[name]) await ensureNodeProgram(PROGRAMS[name], process.arch, context);
  });
}

export async function supplyOf(
  name: ServiceName,
  isBuilt: boolean,
  { plan, hosts }: Fleet,
  context: Context,
): Promise<Supply> {
  if (!isBuilt) return { image: imageOf(plan, name) };
  const isEverywhere = name === "networkPolicy";
  const image = isEverywhere ? kubernetesOf(plan.cluster.kind)?.services?.hostImage?.(plan) : plan.gates.image;
  const nodes = isEverywhere ? clusterNodes(plan) : homeOf(name, plan);
  if (!image || (isEverywhere && (await lacksIpset(hosts.get(nodes[0]?.name ?? ""), image, context)))) {
    const message = `No registry answers, and the nodes have no image in which kube-router can run.`;
    const anew = image ? " The nodes of `labwright recreate` have one." : "";
    throw outage(
      "services.no-image",
      message,
      `Connect this machine to the internet, or set \`services: {networkPolicy: false}\`.${anew}`,
    );
  }
  const program = PROGRAMS[name];
  if (program) await sideBySide(nodes, (node) => placeProgram(hosts.get(node.name), program, context));
  return { image, onNodes: nodes.map((node) => kubeNameOf(plan, node.name)) };
}

/** A lab keeps the images that it was made with, and those of release 0.1 lack it. */
async function lacksIpset(host: Host, image: string, { signal }: Context): Promise<boolean> {
  const script = `[ -e "$1" ] || docker run --rm --network none --entrypoint sh "$2" -c 'command -v ipset || echo lacks' || true`;
  return (await runScript(host, script, [`${FOLDER}/kube-router`, image], { signal })).trim() === "lacks";
}

/** One worker, and another for each service. */
function homeOf(name: ServiceName, plan: Plan): NodePlan[] {
  const workers = nodesIn(plan, "worker");
  return workers.slice(SERVICES.indexOf(name) % workers.length).slice(0, 1);
}
