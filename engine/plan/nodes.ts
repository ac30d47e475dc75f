import { pick } from "es-toolkit/object";
import { type NetworkPlan, type NodePlan, type Role, ROLES } from "../contracts/plan.js";
import type { Draft } from "../spec/draft.js";
import type { Findings } from "../spec/findings.js";
import { toRange } from "../spec/ipv4.js";
import type { NodeSpec } from "../spec/node-schema.js";
import { allocateAddresses } from "./addresses.js";
import { checkNodes, LOGIN_KEYS } from "./node-checks.js";
import { checkLeastSizes, checkSizes, sizeOf } from "./sizes.js";

const DEFAULT_COUNT = 3;
const DEFAULT_ROLES: Role[] = ["etcd", "controlplane", "worker"];

export function planNodes(draft: Draft, network: NetworkPlan, findings: Findings): NodePlan[] {
  const asked = draft.nodes ?? DEFAULT_COUNT;
  const { kubernetes } = draft.distro;
  const given = typeof asked === "number" ? Array.from({ length: asked }, (): NodeSpec => ({})) : asked;
  const specs = given.map((spec, place) => ({
    ...spec,
    roles: spec.roles ?? kubernetes?.defaultRoles?.(place, given.length) ?? DEFAULT_ROLES,
  }));
  const addresses = addressesOf(specs, draft, network, findings);
  const ingressRole = ingressRoleOf(specs);
  const nodes = specs.map((spec, index): NodePlan => {
    const roles = ROLES.filter((role) => spec.roles.includes(role));
    // A node without an address has been refused by now, so no plan that is handed out has an empty one.
    const address = addresses[index] ?? "";
    const ssh = pick(spec, LOGIN_KEYS);
    const smallest = roles.length > 0 ? kubernetes?.sizesFor?.(roles, draft.cluster.options).least : undefined;
    return {
      name: spec.name ?? `${draft.name}-${index + 1}`,
      address,
      internalAddress: spec.internalAddress ?? address,
      roles,
      ingress: kubernetes !== undefined && roles.includes(ingressRole),
      size: sizeOf(spec, roles, draft),
      ...(smallest && { smallest }),
      ...(spec.mac && { mac: spec.mac }),
      ...(Object.keys(ssh).length > 0 && { ssh }),
    };
  });
  checkSizes(specs, draft, findings);
  checkLeastSizes(specs, nodes, draft, findings);
  checkNodes({ draft, network, specs, nodes }, findings);
  return nodes;
}

export function ingressRoleOf(nodes: { roles?: Role[] }[]): "infra" | "worker" {
  return nodes.some(({ roles }) => roles?.includes("infra")) ? "infra" : "worker";
}

function addressesOf(
  specs: NodeSpec[],
  draft: Draft,
  network: NetworkPlan,
  findings: Findings,
): (string | undefined)[] {
  const given = specs.map(({ address }) => address);
  if (draft.target.network.kind === "given" || !network.subnet) return given;
  const firstAddress = draft.network?.firstAddress;
  const reserved = [...network.dns, ...network.ntp, ...(network.gateway ? [network.gateway] : [])];
  const addresses = allocateAddresses(given, { subnet: toRange(network.subnet), firstAddress, reserved });
  const placed = addresses.filter((address) => address !== undefined).length;
  if (placed < specs.length) {
    const path = draft.nodes ? ["nodes"] : ["network", firstAddress ? "firstAddress" : "subnet"];
    const message = `The subnet ${network.subnet} has addresses for only ${placed} of the ${specs.length} nodes.`;
    const fix = "Use a larger network.subnet, a lower network.firstAddress, or fewer nodes.";
    findings.refuse({ path, message, fix }, "network.subnet", "network.firstAddress", "nodes.address", "target.kind");
  }
  return addresses;
}
