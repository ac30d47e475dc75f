// Takes over a cluster that someone built with rke itself.
import { isEqual, xor } from "es-toolkit";
import { codeOf, messageOf, refusal } from "../../contracts/error.js";
import type { Context } from "../../contracts/events.js";
import { nodesIn, type Plan } from "../../contracts/plan.js";
import type { Fleet } from "../../lab/lab.js";
import { readText } from "../../workstation/user-text.js";
import { plannedSettings } from "./cluster-file.js";
import { builtIn, instancesOf } from "./members.js";
import { layout } from "./node-layout.js";
import { type Installed, parseRkeState, type RkeState } from "./state.js";

const NEW_CLUSTER = "For a new cluster, remove cluster.adopt.";
const DROPPED_ADDONS = "it has `addons`, whose objects rke would delete, since cluster.settings has none";

/** The state that the lab file names, if any. Throws unless the plan describes that very cluster. */
export function stateToAdopt(plan: Plan): string | undefined {
  const file = plan.cluster.options?.adopt as string | undefined;
  if (!file) return undefined;
  const { state, built } = readState(file);
  const describe = (name: string, address: string, roles: string[]): string =>
    `${name} at ${address} (${roles.toSorted().join(", ")})`;
  const running = built.nodes.map((node) => describe(node.hostnameOverride, node.internalAddress, node.role));
  const planned = plannedSettings(plan).nodes.map((node) =>
    describe(node.hostname_override, node.internal_address, node.role),
  );
  const { kubeController: controller, kubeApi: api } = built.services ?? {};
  const ranges = [
    controller?.extraArgs?.["cluster-cidr"] ?? controller?.clusterCidr,
    api?.extraArgs?.["service-cluster-ip-range"] ?? api?.serviceClusterIpRange,
  ];
  const differences = [
    ...xor(running, planned).map((node) => `only the ${running.includes(node) ? "cluster" : "lab"} has ${node}`),
    ...(built.kubernetesVersion === plan.cluster.release ? [] : [`the cluster runs ${built.kubernetesVersion}`]),
    ...(isEqual(ranges, [plan.network.pods, plan.network.services]) ? [] : [`its ranges are ${ranges.join(" and ")}`]),
    ...(built.addons && !plan.cluster.settings.addons ? [DROPPED_ADDONS] : []),
  ];
  if (differences.length === 0) return JSON.stringify(state);
  const fix = `Describe the cluster as it is, and make changes once it is adopted. ${NEW_CLUSTER}`;
  throw refusal("adopt.differs", `The lab is not the cluster of ${file}: ${differences.join("; ")}.`, fix);
}

/** As if we had installed it, with settings that rke has yet to be given. */
export async function asInstalled(rke: RkeState, fleet: Fleet, { signal }: Context): Promise<Installed> {
  const looks = nodesIn(fleet.plan, "etcd").map(({ name }) =>
    fleet.hosts.get(name).run(["test", "-d", `${layout.etcdData}/member`], { signal }),
  );
  if ((await Promise.all(looks)).some(({ exitCode }) => exitCode === 0))
    return { format: 1, serial: 0, digest: "", instances: instancesOf(fleet), rke };
  throw refusal(
    "adopt.no-cluster",
    "No node holds the cluster's data.",
    `${NEW_CLUSTER} Then run \`labwright recreate\`.`,
  );
}

function readState(file: string): { state: RkeState; built: NonNullable<ReturnType<typeof builtIn>> } {
  const fix = `Name the cluster.rkestate of a finished \`rke up\`. ${NEW_CLUSTER}`;
  let state: RkeState;
  try {
    state = parseRkeState(readText(file, Infinity));
  } catch (error) {
    // The parser's own message would quote the file, keys included.
    throw refusal(
      "adopt.no-state",
      `Cannot read ${file}: ${codeOf(error) ? messageOf(error) : "it is no state of rke"}.`,
      fix,
    );
  }
  const built = builtIn(state);
  if (built) return { state, built };
  throw refusal("adopt.no-state", `${file} is of an install that never finished.`, fix);
}
