import { pick } from "es-toolkit/object";
import { isEqual } from "es-toolkit/predicate";
import { ROLES, type NetworkPlan, type NodePlan, type Role } from "../contracts/plan.js";
import type { Draft } from "../spec/draft.js";
import type { Findings } from "../spec/findings.js";
import type { NodeSpec } from "../spec/node-schema.js";
import { toMiB } from "../spec/units.js";
import { allocateAddresses, keepingEarlier, poolIn, type AddressPool } from "./addresses.js";
import type { Lock } from "./lock.js";
import { checkNodes, LOGIN_KEYS } from "./node-checks.js";
import { checkDisks, checkLeastSizes, checkSizes, sizeOf } from "./sizes.js";

const DEFAULT_COUNT = 3;
const DEFAULT_ROLES: Role[] = ["etcd", "controlplane", "worker"];

/** `addresses` is what the lock file needs to keep them. */
export function planNodes(
  draft: Draft,
  network: NetworkPlan,
  lock: Lock | undefined,
  findings: Findings,
): { nodes: NodePlan[]; addresses: Lock["addresses"] } {
  const asked = draft.nodes ?? DEFAULT_COUNT;
  const { kubernetes } = draft.distro;
  const given = typeof asked === "number" ? Array.from({ length: asked }, (): NodeSpec => ({})) : asked;
  const specs = given.map((spec, place) => ({
    ...spec,
    roles: spec.roles ?? kubernetes?.defaultRoles?.(place, given.length) ?? DEFAULT_ROLES,
  }));
  const names = specs.map((spec, index) => spec.name ?? `${draft.name}-${index + 1}`);
  const pool = poolOf(draft, network);
  const poolId = { subnet: network.subnet ?? "", firstAddress: pool?.firstAddress ?? "" };
  const locked = new Map(Object.entries(isEqual(lock?.addresses?.asked, poolId) ? (lock?.addresses?.nodes ?? {}) : {}));
  const [named, earlier] = [specs.map(({ address }) => address), names.map((name) => locked.get(name))];
  const addresses = pool ? allocateAddresses(keepingEarlier(named, earlier, pool), pool) : named;
  if (pool) checkRoom(addresses, draft, network, findings);
  const ingressRole = ingressRoleOf(specs);
  const nodes = specs.map((spec, index): NodePlan => {
    const roles = ROLES.filter((role) => spec.roles.includes(role));
    // A node without an address has been refused by now, so no plan that is handed out has an empty one.
    const address = addresses[index] ?? "";
    const ssh = pick(spec, LOGIN_KEYS);
    const smallest = roles.length > 0 ? kubernetes?.sizesFor?.(roles, draft.cluster.options).least : undefined;
    return {
      name: names[index] ?? "",
      ...(spec.kubernetesName && { kubernetesName: spec.kubernetesName }),
      address,
      internalAddress: spec.internalAddress ?? address,
      roles,
      ingress:
        kubernetes !== undefined && roles.includes(ingressRole) && (kubernetes.tolerant === true || !repels(spec)),
      ...(Object.keys(spec.labels ?? {}).length > 0 && { labels: spec.labels }),
      ...(spec.taints?.length && { taints: spec.taints }),
      size: sizeOf(spec, roles, draft),
      ...(spec.disks?.length && { disksGiB: spec.disks.map((disk) => Math.ceil(toMiB(disk) / 1024)) }),
      ...(smallest && { smallest }),
      ...(spec.mac && { mac: spec.mac }),
      ...(Object.keys(ssh).length > 0 && { ssh }),
    };
  });
  checkSizes(specs, draft, findings);
  checkDisks(specs, draft, findings);
  checkLeastSizes(specs, nodes, draft, findings);
  checkNodes({ draft, network, specs, nodes }, findings);
  const allocated = nodes.filter((_, index) => !named[index]).map(({ name, address }) => [name, address] as const);
  return { nodes, addresses: pool && { asked: poolId, nodes: Object.fromEntries(allocated) } };
}

function repels({ taints = [] }: NodeSpec): boolean {
  return taints.some((taint) => !taint.endsWith(":PreferNoSchedule"));
}

export function ingressRoleOf(nodes: { roles?: Role[] }[]): "infra" | "worker" {
  return nodes.some(({ roles }) => roles?.includes("infra")) ? "infra" : "worker";
}

/** Undefined where the machines have their addresses already. */
function poolOf(draft: Draft, network: NetworkPlan): AddressPool | undefined {
  if (draft.target.network.kind === "given" || !network.subnet) return undefined;
  return poolIn(network.subnet, network, draft.network?.firstAddress);
}

function checkRoom(addresses: (string | undefined)[], draft: Draft, network: NetworkPlan, findings: Findings): void {
  const placed = addresses.filter((address) => address !== undefined).length;
  if (placed === addresses.length) return;
  const path = draft.nodes ? ["nodes"] : ["network", draft.network?.firstAddress ? "firstAddress" : "subnet"];
  const message = `The subnet ${network.subnet} has addresses for only ${placed} of the ${addresses.length} nodes.`;
  const fix = "Use a larger network.subnet, a lower network.firstAddress, or fewer nodes.";
  findings.refuse({ path, message, fix }, "network.subnet", "network.firstAddress", "nodes.address", "target.kind");
}
