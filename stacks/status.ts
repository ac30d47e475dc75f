import { deploymentFor } from "../components/state/deployment.js";
import { kubernetesOf, withTarget } from "../engine/catalogue.js";
import type { Context } from "../engine/contracts/events.js";
import type { NodePlan } from "../engine/contracts/plan.js";
import type { MachineStatus } from "../engine/contracts/target.js";
import type { Urls } from "../engine/contracts/urls.js";
import { withHosts } from "../engine/host/hosts.js";
import { type Lab, urlsOfLab } from "../engine/lab/lab.js";
import { loadLab } from "../engine/lab/load.js";

type MachineState = "running" | "stopped" | "unreachable" | "missing";

export interface LabStatus {
  name: string;
  exists: boolean;
  nodes: (Pick<NodePlan, "name" | "address" | "roles"> & { state: MachineState; instanceId?: string })[];
  urls: Urls;
  /** By product, in lower case. */
  versions?: Record<string, string | undefined>;
}

export async function labStatus(file: string, context: Context): Promise<LabStatus> {
  const lab = loadLab(file);
  const { name } = lab.plan;
  const deployment = await deploymentFor(lab, context);
  if (!deployment) return { name, exists: false, nodes: [], urls: {} };
  const { plan, machines } = deployment;
  const listed = await listMachines(deployment, context);

  const nodes = await withHosts(machines, (hosts) => {
    const stateOf = async (node: string): Promise<MachineState> => {
      if (!machines.some((machine) => machine.name === node)) return "missing";
      const answer = hosts.get(node).run(["true"], { signal: context.signal, timeoutSeconds: 5 });
      if (await answer.catch(() => undefined)) return "running";
      const found = listed?.find((machine) => machine.name === node);
      if (listed && !found) return "missing";
      return found?.running === false ? "stopped" : "unreachable";
    };
    return Promise.all(
      plan.nodes.map(async ({ name, address, roles }) => {
        const instanceId = machines.find((machine) => machine.name === name)?.instanceId;
        return { name, address, roles, state: await stateOf(name), instanceId };
      }),
    );
  });
  const urls = urlsOfLab(deployment);
  const { kind, kubernetes, version, release } = plan.cluster;
  const product = kubernetesOf(kind)?.product;
  const versions = {
    kubernetes: kubernetes ?? version,
    ...(product && { [product.toLowerCase()]: release }),
    docker: plan.docker,
    rancher: plan.addons?.rancher?.version,
  };
  return { name, exists: true, nodes, urls, versions };
}

/** Undefined for machines that something else made. */
async function listMachines({ plan, scope }: Lab, context: Context): Promise<MachineStatus[] | undefined> {
  if (!scope) return undefined;
  return withTarget(plan.target, scope.mark, (target) => target.list(context));
}
